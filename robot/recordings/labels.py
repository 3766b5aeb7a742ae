"""The surfaces that labels name."""

FLOOR = "floor"
SURFACES = (FLOOR, "wall", "shadow", "obstacle", "light", "food", "danger", "trail", "door")
_SYNONYMS = {"empty": FLOOR, "free": FLOOR, "blocked": "obstacle"} | {
    f"{surface}s": surface for surface in SURFACES
}


def surface_name(label: str) -> str:
    """The one spelling of a label: "Free" is "floor", and "Walls" is "wall"."""
    name = label.strip().casefold()
    return _SYNONYMS.get(name, name)


def is_surface(label: str) -> bool:
    return surface_name(label) in SURFACES
