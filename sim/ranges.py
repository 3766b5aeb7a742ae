"""Fields that hold one value, or the lowest and highest to draw from."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from controller.documents import Moderate

MAX_THINGS = 64
MAX_SECONDS = 3600


def _as_pair(value: Any) -> Any:
    return (value, value) if isinstance(value, int | float) else value


def _ascending(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("a range is written [lowest, highest]")
    return pair


Range = Annotated[tuple[Moderate, Moderate], BeforeValidator(_as_pair), AfterValidator(_ascending)]
Positive = Annotated[Moderate, Field(gt=0)]
NotNegative = Annotated[Moderate, Field(ge=0)]
Seconds = Annotated[float, Field(gt=0, le=MAX_SECONDS)]
Size = Annotated[tuple[Positive, Positive], BeforeValidator(_as_pair), AfterValidator(_ascending)]
Whole = Annotated[int, Field(ge=0, le=MAX_THINGS)]
Count = Annotated[tuple[Whole, Whole], BeforeValidator(_as_pair), AfterValidator(_ascending)]
