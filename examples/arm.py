"""A prosthetic arm whose joints are unlocked one at a time (MacLeod 2010, figure 8).

    python examples/arm.py [SEED]

The arm moves in a plane, and has two seconds to put its hand on a cup. The elbow learns first,
then the shoulder, and last the wrist, which must also turn the hand to the cup's angle.
"""

import sys
from functools import partial

import numpy as np

import trike

JOINTS = ["elbow", "shoulder", "wrist"]
SENSES = ["cup_is_further", "cup_is_higher", "cup_is_tilted"]
UPPER_ARM_M, FOREARM_M, HAND_M = 0.30, 0.25, 0.08
LIMITS_RAD = np.radians([[30, -90, -50], [140, 30, 50]])
TICKS, FASTEST_RAD_A_TICK = 20, 0.15
NEAR_M, ALIGNED_RAD = 0.02, np.radians(10)
SEARCH = {"max_generations": 120}


def hand(angles):
    """Its place, as a complex number from the shoulder, and the way it points."""
    elbow, shoulder, wrist = np.moveaxis(angles, -1, 0)
    forearm, fingers = shoulder + elbow, shoulder + elbow + wrist
    place = UPPER_ARM_M * np.exp(1j * shoulder) + FOREARM_M * np.exp(1j * forearm)
    return place + HAND_M * np.exp(1j * fingers), fingers


def reach(free, networks, seeds):
    """With the first `free` joints unlocked. A half is earned just within both tolerances."""
    poses = np.array([np.random.default_rng(seed).uniform(*LIMITS_RAD, (2, 3)) for seed in seeds])
    poses[..., free:] = LIMITS_RAD.mean(axis=0)[free:]
    cup, cup_angle = hand(poses[:, 1])
    angles = np.tile(poses[:, 0], (networks.shape[0], 1, 1))
    for _ in range(TICKS):
        place, angle = hand(angles)
        senses = [10 * (abs(cup) - abs(place)), 4 * np.angle(cup / place), 2 * (cup_angle - angle)]
        speeds = networks.step(np.stack(senses[:free], axis=-1)).clip(-1, 1)
        angles[..., :free] += FASTEST_RAD_A_TICK * speeds
        angles = angles.clip(*LIMITS_RAD)
    place, angle = hand(angles)
    miss = np.maximum(abs(cup - place) / NEAR_M, (free == 3) * abs(cup_angle - angle) / ALIGNED_RAD)
    return 1 / (1 + miss)


def arm():
    stages = [
        trike.Stage(joint, partial(reach, free), SENSES[:free], JOINTS[:free], goal=0.5)
        for free, joint in enumerate(JOINTS, 1)
    ]
    return trike.Problem(stages, search=SEARCH)


def main(seed=0):
    problem = arm()
    grown = problem.grow(seed=seed)
    at_once = problem.evolve_at_once(grown.size, grown.evaluations, seed=seed)
    for name, solution in {"joint by joint": grown, "all at once": at_once}.items():
        score = solution.scores["wrist"]
        print(
            f"{name:>14}: reaches {score.success:.0%} of {score.trials} unseen cups, "
            f"with {solution.size} neurons, after {solution.evaluations:,} tries"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
