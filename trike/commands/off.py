"""`trike off`: open every relay."""

from trike.terminal import JsonOption, RobotOption, finish


def off(robot_file: RobotOption = None, as_json: JsonOption = False) -> None:
    """Open every relay of a board that no run is using."""
    from deploy.faults import blaming_device
    from deploy.guardian.process import switch_off
    from trike.robot_file import read_robot_file

    robot, _ = read_robot_file(robot_file)
    with blaming_device("board"):
        closed = switch_off(robot)
    if closed is None:
        verdict = "Wrote all-off. This board cannot confirm it."
    elif closed:
        verdict = "A RELAY IS STILL CLOSED. Use the hand cut-off."
    else:
        verdict = "Every relay is open."
    summary = {"relays_open": None if closed is None else not closed}
    finish(summary, verdict, as_json=as_json, succeeded=not closed)
