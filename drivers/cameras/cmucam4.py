"""The CMUcam4 as a one-pixel retina. A whole frame would take 2.7 s or more."""

from drivers.cameras.cmucam import MeanColourCmucam


class Cmucam4(MeanColourCmucam):
    """Stays at the 19200 baud of every reset, which carries all 30 packets a second."""

    MODEL = 4
    FIELDS = 12
    AUTOMATIC = ("AG 1", "AW 1")
    LOCKED = ("AG 0", "AW 0")
    LOCKS_EXPOSURE = False  # AG holds the gain, and no command is known to hold the time.
