"""A robot and its run as plain JSON for the page. The cost is the same for any number of pages."""

import base64

import cv2
import numpy as np

from controller.netlist import Netlist
from deploy.pilots import NetlistPilot
from deploy.runtime import Runtime
from drivers.cameras.camera import Image
from robot.description import SWITCHES, Robot
from robot.embodiment import Embodiment
from robot.retina import Level, Retina
from robot.wiring import Wiring
from trike.cockpit.messages import State
from trike.cockpit.scene import Glance
from trike.data_urls import image_url

PICTURE_COLUMNS, JPEG_QUALITY = 320, 70
LOSSLESS_PIXELS = 64 * 48  # JPEG would smear a CMUcam's few pixels.
_WITHOUT_NETLIST = Retina(levels=(Level.unscaled(16, 12),))
_ROLES = {"two-spdt": ("forward", "reverse"), "enable-direction": ("enable", "direction")}


class Display:
    def __init__(self, netlist: Netlist | None) -> None:
        self._retina = Embodiment.of(netlist).retina if netlist else _WITHOUT_NETLIST
        self._modules = _modules(netlist)
        self._image: Image | None = None
        self._pictures: State = {"camera": None, "retina": None}

    def of_robot(self, robot: Robot, glance: Glance) -> State:
        wiring, fitted = Wiring(robot), robot.wired_inputs.channels
        switches = wiring.switches(glance.inputs)
        relays = [
            {"name": f"{side} {role}", "channel": n, "on": bool(glance.closed >> n - 1 & 1)}
            for side, channels in (("left", robot.motors.left), ("right", robot.motors.right))
            for role, n in zip(_ROLES[robot.motors.wiring], channels, strict=True)
        ]
        return {
            **self._of_image(glance.image),
            "aspect": _aspect(robot),
            "relays": relays,
            "motors": wiring.motors(glance.closed),
            "switches": [{"name": s, "on": switches[s]} for s in SWITCHES if s in fitted],
        }

    def of_run(self, runtime: Runtime | None) -> State:
        if runtime is None or (snapshot := runtime.snapshot) is None:
            return {"run": None, "pulses": None, "modules": self._modules}
        driver, pilot, pulses = snapshot.driver, runtime.pilot, None
        run = {"time_s": int(snapshot.senses.time_s), "driver": driver, "label": runtime.label}
        if isinstance(pilot, NetlistPilot) and driver == "netlist":
            version = pilot.version  # Teaching changes it.
            self._modules = _modules(version.netlist)
            levels = np.uint8(255 * np.nan_to_num(version.brain.pulses).clip(0, 1))
            pulses = {"tick": snapshot.ticks, "levels": base64.b64encode(levels.tobytes()).decode()}
        return {"run": run, "pulses": pulses, "modules": self._modules}

    def _of_image(self, image: Image | None) -> State:
        """OpenCV releases the GIL while it works."""
        if image is not None and image is not self._image:
            self._image = image
            self._pictures = {
                "camera": _photograph(image),
                "retina": image_url(self._retina.shrink(image), "png"),
                "retina_size": self._retina.grid_size,
            }
        return self._pictures


def _modules(netlist: Netlist | None) -> list[State]:
    modules = netlist.modules if netlist else ()
    return [{"name": m.name, "size": len(m.neurons)} for m in modules if m.neurons]


def _aspect(robot: Robot) -> float:
    """A frame's pixels need not be square."""
    views_deg = robot.camera.horizontal_view_deg, robot.camera.vertical_view_deg
    width, height = np.tan(np.radians(views_deg) / 2)
    return float(width / height)


def _photograph(image: Image) -> str:
    rows, columns, _ = image.shape
    if rows * columns <= LOSSLESS_PIXELS:
        return image_url(image, "png")
    if columns > PICTURE_COLUMNS:
        size = PICTURE_COLUMNS, max(rows * PICTURE_COLUMNS // columns, 1)
        image = np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), np.uint8)
    return image_url(image, "jpeg", cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY)
