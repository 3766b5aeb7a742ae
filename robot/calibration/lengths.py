"""Lengths as people type and read them."""

import re

_METRES_IN = {
    r"mm|millimet(?:re|er)s?": 0.001,
    r"cms?|centimet(?:re|er)s?": 0.01,
    r"m|met(?:re|er)s?": 1.0,
    r"inch(?:es)?|ins?|\"|''|\u2033|\u201d": 0.0254,
    r"ft|feet|foot|'|\u2032|\u2019": 0.3048,
}
_NUMBER = r"(?:(\d+)[ -])?(\d+)/([1-9]\d*)|(\d*[.,]?\d+)"
_PART = re.compile(rf"(?:{_NUMBER})\s*({'|'.join(_METRES_IN)})?(?![a-z])\.?\s*")
_SIDE = re.compile(r"(?:to the )?(?<![a-z])(left|right|l|r)(?![a-z])")
_EXAMPLES = "Type a length such as 12.5 cm, 125 mm, 0.125 m or 4 7/8 in."


def parse_length_m(text: str) -> float:
    """A bare number is in centimetres. Raises ValueError, with what to type instead."""
    text, parts = text.strip().lower(), list[tuple[float, str | None]]()
    while text and (part := _PART.match(text)):
        whole, above, below, decimal, unit = part.groups()
        number = (
            float(decimal.replace(",", "."))
            if decimal
            else float(whole or 0) + float(above) / float(below)
        )
        parts.append((number, unit))
        text = text[part.end() :]
    if text or not parts or (len(parts) > 1 and not all(unit for _, unit in parts)):
        raise ValueError(_EXAMPLES)
    return sum(number * _metres_in(unit or "cm") for number, unit in parts)


def parse_leftward_m(text: str) -> float:
    """A length with its side, such as "4 cm left" or "R 2". To the right is negative."""
    sides = _SIDE.findall(text.lower())
    length_m = parse_length_m(_SIDE.sub("", text.lower()))
    if length_m and len(sides) != 1:
        raise ValueError("Say which side, as in 4 cm left or 4 cm right.")
    return -length_m if length_m and sides[0].startswith("r") else length_m


def in_cm(length_m: float) -> str:
    return f"{round(100 * length_m, 1):g} cm"


def _metres_in(unit: str) -> float:
    return next(metres for names, metres in _METRES_IN.items() if re.fullmatch(names, unit))
