"""The body in MuJoCo: two geared DC motors on wheels, a ball caster, and a sprung bumper."""

import math
from collections.abc import Collection, Mapping

import mujoco

from robot.description import Body
from sim.layout import Layout, Placed, Pose

STEP_S = 0.01
STEPS_UNWATCHED = 3  # between looks at the contacts
KG_A_SQUARE_METRE = 32.0
WHEEL_RADIUS, MAZE_WALL = 0.35, 0.1  # in body radii
GEARED_INERTIA = 3.0  # what the rotors add through their gearboxes, in masses of the body
TYRE_FRICTION, SHELL_FRICTION = 0.9, 0.3
SWITCH_TRAVEL_M = 0.0015
CARD_M = 0.002
SWITCH_ARC_RAD = (math.radians(-8), math.radians(80))  # the left one's; the right mirrors it

# Wheels and casters meet only the floor; the shell and bumper only what stands on it.
_ON_FLOOR, _UPRIGHT = 'contype="0" conaffinity="1"', 'contype="0" conaffinity="2"'


class Chassis:
    """`layout` holds only what is there. `strengths` scale the left and right motors' speeds,
    and `speeds_m_s` are those of the posts that move."""

    def __init__(
        self,
        body: Body,
        layout: Layout,
        strengths: tuple[float, float],
        speeds_m_s: Mapping[Placed, float],
    ) -> None:
        solids = [place for place in layout.things if place.thing.is_solid]
        self._model = mujoco.MjModel.from_xml_string(_describe(body, layout, solids, speeds_m_s))
        self._data = mujoco.MjData(self._model)
        self._bumper = self._model.geom("bumper").id
        self._solids = {self._model.geom(f"solid{n}").id: solid for n, solid in enumerate(solids)}
        self._layout = layout
        self._speeds_m_s = {solid: speeds_m_s[solid] for solid in solids if solid in speeds_m_s}
        left = 2 * body.speed_m_s / (1 + body.right_to_left_ratio) / (WHEEL_RADIUS * body.radius_m)
        self._top_rad_s = (left * strengths[0], left * body.right_to_left_ratio * strengths[1])
        self._reverse_ratio = body.reverse_speed_ratio
        self.bump_left = self.bump_right = False
        self.touched: list[Placed | None] = []  # in order, until cleared; None is a wall
        self.pose, self.pitch_rad = layout.start, 0.0

    def drive(self, left: int, right: int) -> None:
        for motor, state in enumerate((left, right)):
            share = -self._reverse_ratio if state < 0 else state
            self._data.ctrl[motor] = share * self._top_rad_s[motor]

    @property
    def moved(self) -> dict[Placed, Placed]:
        """Where each post that moves is now."""
        after, time_s = self._layout.after, self._data.time
        return {post: after(post, speed, time_s) for post, speed in self._speeds_m_s.items()}

    def step(self, count: int) -> None:
        for done in range(0, count, STEPS_UNWATCHED):
            for number, post in enumerate(self.moved.values()):
                self._data.mocap_pos[number, :2] = post.x_m, post.y_m
            mujoco.mj_step(self._model, self._data, min(count - done, STEPS_UNWATCHED))
            x_m, y_m, _, w, x, y, z = self._data.qpos[:7].tolist()
            self.pose = Pose(x_m, y_m, math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))
            self.pitch_rad = math.asin(max(-1, min(2 * (w * y - z * x), 1)))
            self._feel()

    def _feel(self) -> None:
        self.bump_left = self.bump_right = False
        contacts, (low, high) = self._data.contact, SWITCH_ARC_RAD
        for index, pair in enumerate(contacts.geom.tolist()):
            if self._bumper in pair:
                if (other := self._solids.get(sum(pair) - self._bumper)) not in self.touched:
                    self.touched.append(other)
                x_m, y_m, _ = contacts.pos[index].tolist()
                towards = math.atan2(y_m - self.pose.y_m, x_m - self.pose.x_m)
                bearing = math.remainder(towards - self.pose.heading_rad, math.tau)
                self.bump_left |= low < bearing < high
                self.bump_right |= low < -bearing < high


def _wall(x0: float, y0: float, x1: float, y1: float, radius_m: float, *, endless: bool) -> str:
    """In a maze it is a slab behind its face, thin enough to stay out of the next corridor."""
    if endless:
        return f'<geom type="plane" size="0 0 1" pos="{x0} {y0} 0" zaxis="{y0 - y1} {x1 - x0} 0"/>'
    turn, half_m = math.atan2(y1 - y0, x1 - x0), MAZE_WALL * radius_m / 2
    x_m, y_m = (x0 + x1) / 2 + half_m * math.sin(turn), (y0 + y1) / 2 - half_m * math.cos(turn)
    size = f"{math.dist((x0, y0), (x1, y1)) / 2} {half_m} {2 * radius_m}"
    return f'<geom type="box" size="{size}" pos="{x_m} {y_m} 0" euler="0 0 {turn}"/>'


def _solid(name: str, place: Placed, radius_m: float, *, moves: bool) -> str:
    shape = f'type="capsule" size="{place.radius_m} {radius_m}"'
    if place.thing.shape == "card":
        size = f"{CARD_M / 2} {place.radius_m} {2 * radius_m}"
        shape = f'type="box" size="{size}" euler="0 0 {place.facing_rad}"'
    where = f'pos="{place.x_m} {place.y_m} 0"'
    if moves:
        return f'<body mocap="true" {where}><geom name="{name}" {shape}/></body>'
    return f'<geom name="{name}" {shape} {where}/>'


def _describe(body: Body, layout: Layout, solids: list[Placed], moving: Collection[Placed]) -> str:
    """A motor's torque falls in a line from stall to top speed, and brakes it when it is off.

    Things are touched only at the axle's height, where a sphere has the shell's round outline.
    """
    radius_m, wheel_m = body.radius_m, WHEEL_RADIUS * body.radius_m
    mass_kg = KG_A_SQUARE_METRE * math.pi * radius_m**2
    carried = mass_kg / 2 * wheel_m**2  # the body's inertia, as one wheel feels it
    torque_slope = (1 + GEARED_INERTIA) * carried / body.motor_lag_s
    tumbling = mass_kg * radius_m**2 / 4
    x_m, y_m, heading_rad = layout.start
    walls = "".join(_wall(*ends, radius_m, endless=not layout.maze) for ends in layout.walls)
    uprights = "".join(
        _solid(f"solid{number}", place, radius_m, moves=place in moving)
        for number, place in enumerate(solids)
    )
    wheels = "".join(
        f"""<body pos="0 {side * body.wheel_base_m / 2} 0">
              <joint name="{name}" axis="0 1 0" armature="{GEARED_INERTIA * carried}"/>
              <geom size="{wheel_m}" mass="{mass_kg / 100}" friction="{TYRE_FRICTION}" {_ON_FLOOR}/>
            </body>"""
        for name, side in (("left", 1), ("right", -1))
    )
    return f"""
        <mujoco>
          <compiler angle="radian"/>
          <size memory="1M"/>
          <option timestep="{STEP_S}" integrator="implicitfast" cone="elliptic" tolerance="1e-6">
            <flag island="disable"/>
          </option>
          <default><geom contype="2" conaffinity="0" friction="{SHELL_FRICTION}"/></default>
          <worldbody>
            <geom type="plane" size="0 0 1" contype="1"/>
            {walls}{uprights}
            <body pos="{x_m} {y_m} {wheel_m}" euler="0 0 {heading_rad}">
              <freejoint/>
              <inertial pos="{-0.25 * radius_m} 0 0" mass="{0.98 * mass_kg}"
                        diaginertia="{tumbling} {tumbling} {1.8 * tumbling}"/>
              <geom name="shell" size="{radius_m}" {_UPRIGHT}/>
              <geom name="bumper" size="{radius_m + SWITCH_TRAVEL_M}" {_UPRIGHT}
                    priority="1" condim="1" solref="-1 0" solimp="0.001 0.001 0.001"/>
              <geom name="caster" size="{wheel_m / 2}" pos="{-0.8 * radius_m} 0 {-wheel_m / 2}"
                    priority="1" condim="1" {_ON_FLOOR}/>
              <geom name="skid" size="{wheel_m / 2}" pos="{0.8 * radius_m} 0 {-0.4 * wheel_m}"
                    priority="1" condim="1" {_ON_FLOOR}/>
              {wheels}
            </body>
          </worldbody>
          <actuator>
            <velocity joint="left" kv="{torque_slope}"/>
            <velocity joint="right" kv="{torque_slope}"/>
          </actuator>
        </mujoco>"""
