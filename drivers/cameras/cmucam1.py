"""The CMUcam1 as a one-pixel retina. A whole frame would take 3 s or more."""

from drivers.cameras.camera import Image
from drivers.cameras.cmucam import MeanColourCmucam, full_range


class Cmucam1(MeanColourCmucam):
    MODEL = 1
    FIELDS = 6

    def _scaled(self, means: Image) -> Image:
        return full_range(means)
