"""The worst errors of a calibration of the twin, over its three rooms and a range of seeds.

python -m benchmarks.calibration [FIRST_SEED] [SEEDS]
"""

import sys
from pathlib import Path

from robot.description import Body, Camera, Robot
from sim.twin.rooms import ROOMS
from trike import stand_in
from trike.stand_in_user import calibrate_stand_in

BODIES = {
    "default": stand_in.serial_robot(),
    "wide": Robot.read_toml(Path(__file__).parents[1] / "examples" / "wide-robot.toml"),
    "uneven": Robot(
        body=Body(
            speed_m_s=0.2, reverse_speed_ratio=0.8, right_to_left_ratio=1.15, motor_lag_s=0.25
        ),
        camera=Camera(height_m=0.14, tilt_deg=32, horizontal_view_deg=78, vertical_view_deg=60),
    ),
}
CAMERA_FIELDS = {"height_m", "tilt_deg", "horizontal_view_deg", "vertical_view_deg", "delay_s"}


def errors(found: Robot, true: Robot) -> dict[str, float]:
    ours, theirs = (
        robot.body.model_dump() | robot.camera.model_dump(include=CAMERA_FIELDS)
        for robot in (found, true)
    )
    return {field: abs(ours[field] - theirs[field]) for field in ours}


def main(first_seed: int = 100, seeds: int = 2) -> None:
    for name, true in BODIES.items():
        each = []
        for number, room in enumerate(list(ROOMS) * seeds):
            sitting = calibrate_stand_in(stand_in.builder("twin", room), true, first_seed + number)
            each.append(errors(sitting.robot, true))
            if sitting.left_out:
                print(f"{name} in {room}: not measured: {sitting.left_out}")
        print(name, {field: round(max(one[field] for one in each), 3) for field in each[0]})


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
