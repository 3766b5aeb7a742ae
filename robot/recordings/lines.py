"""Files with one JSON record a line, where a damaged line must not cost the others."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from controller.documents import blaming, describe_faults

Record = TypeVar("Record", bound=BaseModel)


class Damaged(NamedTuple):
    name: str
    cause: str
    cut_short: bool


def read_lines(path: Path, model: type[Record]) -> Iterator[Record | Damaged]:
    with blaming(path), path.open("rb") as file:
        for number, line in enumerate(file, start=1):
            if not line.strip():
                continue
            try:
                yield model.model_validate_json(line.removeprefix(codecs.BOM_UTF8))
            except ValidationError as error:
                name = f"{path}, line {number}"
                yield Damaged(name, describe_faults(error), cut_short=not line.endswith(b"\n"))
