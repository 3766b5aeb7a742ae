"""A robot.toml that explains itself. Its values are those of the Robot, so cannot drift."""

from dataclasses import asdict

import tomlkit

from robot.description import Device, Robot

_SECTIONS = {
    "camera": {
        "height_m": "of the lens above the floor",
        "tilt_deg": "down from level",
        "horizontal_view_deg": "",
        "vertical_view_deg": "",
    },
    "board": {
        "unit": "the Modbus address",
        "relays": "how many the board has",
        "timed_relay": "true if the last relay feeds the motors, as a watchdog",
        "output_pins": "BCM numbers",
        "input_pins": "BCM numbers",
        "active_low": "true if a relay is on while its pin is low, as on many modules",
        "accept_no_watchdog": "its relays stay on if the PC dies; set true once you have a cut-off",
    },
    "motors": {
        "wiring": 'or "enable-direction"',
        "left": "its forward and reverse relays, or its enable and direction",
        "right": "",
    },
    "inputs": {
        "bump_left": "the board's input; delete the line of a switch that is not fitted",
        "bump_right": "",
        "dark": "the light sensor's two outputs",
        "bright": "",
    },
    "body": {
        "radius_m": "from the middle of the axle to the bumpers",
        "wheel_base_m": "between the driven wheels",
        "speed_m_s": "forward, on the arena's floor",
    },
    "switching": {
        "tick_hz": "decisions a second",
        "hold_s": "a motor stays on at least this long",
        "rest_s": "and rests this long before it reverses",
    },
    "limits": {
        "push_s": "driving against a bumper for longer is a fault",
        "reverse_s": "and so is reversing for longer",
    },
}


def commented_toml(robot: Robot) -> str:
    values = robot.replace(inputs=robot.wired_inputs).model_dump(mode="json", exclude_none=True)
    values["board"] = _board_values(robot)
    document = tomlkit.document()
    document.add(tomlkit.comment("`trike check` corrects the relays and inputs given here."))
    document.add(tomlkit.comment("`trike check --calibrate` measures the body and the camera."))
    document["version"] = robot.version
    for section, comments in _SECTIONS.items():
        table = tomlkit.table()
        for name in (*Device.model_fields, *comments):
            if name in values[section]:
                item = tomlkit.item(values[section][name])
                table[name] = item.comment(comments[name]) if comments.get(name) else item
        if section == "inputs" and robot.board.facts.inputs > len(table):
            table.add(tomlkit.comment(f"stop = {len(table) + 1} # a normally closed stop button"))
        if table:
            document[section] = table
    return tomlkit.dumps(document)


def _board_values(robot: Robot) -> dict[str, object]:
    """Only what applies to this kind of board."""
    board, facts = robot.board, robot.board.facts
    options = asdict(board.connection) | {"baud": facts.baud, "relays": facts.outputs}
    values = {name: options[name] for name in facts.options if options[name] is not None}
    if board.may_be_active_low:
        values["active_low"] = board.active_low
    if facts.expires_s is None:
        values["accept_no_watchdog"] = board.accept_no_watchdog
    return {"driver": board.driver, **values}
