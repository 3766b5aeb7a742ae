"""Validated files. Every way in which one can be wrong becomes one `BadInputError`."""

import itertools
import json
import os
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

MAX_FILE_BYTES = 64 * 2**20
MAX_FAULTS_NAMED = 3
_DRAFT = ".draft"

# Small enough that sums of products of these stay finite in float32.
Moderate = Annotated[float, Field(ge=-1e6, le=1e6)]


class BadInputError(Exception):
    """The user can mend this; the message names the file or option and the cause."""


class Document(BaseModel):
    """An immutable value that refuses unknown fields, so that a misspelling is never ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, data: object, source: Path | str) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise BadInputError(f"{source}: {describe_faults(error)}") from None

    @classmethod
    def read_json(cls, path: Path) -> Self:
        return cls.parse(_read(path, json.loads, "JSON"), path)

    @classmethod
    def read_toml(cls, path: Path) -> Self:
        return cls.parse(_read(path, tomllib.loads, "TOML"), path)

    def replace(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Versioned(Document):
    """A file that users keep. A newer version is refused before its fields are looked at."""

    NEWEST_VERSION: ClassVar[int] = 1
    version: int = 1

    @model_validator(mode="before")
    @classmethod
    def _refuse_other_versions(cls, data: Any) -> Any:
        version = data.get("version", 1) if isinstance(data, dict) else 1
        if type(version) not in (int, float) or version < 1 or version % 1:
            raise ValueError("version: must be a whole number from 1 up, without quotes")
        if version > cls.NEWEST_VERSION:
            raise ValueError(
                f"version: is {version!r}, but this trike reads up to version "
                f"{cls.NEWEST_VERSION}; upgrade trike to open a newer file"
            )
        return data


def describe_faults(error: ValidationError) -> str:
    # A list whose only item is faulty is also reported as too short, which would mislead.
    found = [
        fault
        for fault in error.errors(include_url=False)
        if fault["type"] != "too_short" or len(fault["input"]) < fault["ctx"]["min_length"]
    ]
    faults = []
    for fault in found[:MAX_FAULTS_NAMED]:
        field = ".".join(str(part) for part in fault["loc"])
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            cause = "unknown field"
        elif fault["type"] == "model_type":
            cause = "must be a table of named fields"
        elif fault["type"] == "tuple_type":
            cause = "must be a list"
        faults.append(f"{field}: {cause}" if field else cause)
    if len(found) > MAX_FAULTS_NAMED:
        faults.append(f"and {len(found) - MAX_FAULTS_NAMED} more")
    return "; ".join(faults)


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn the system's refusal to read or write `path` into a message that names it."""
    try:
        yield
    except OSError as error:
        raise BadInputError(f"{path}: {error.strerror or error}") from None


def write_atomically(path: Path, text: str) -> None:
    """After a kill or a power cut, `path` holds either its old content or all of `text`."""
    draft = path.with_name(f".{path.name}{_DRAFT}")
    with blaming(path):
        with draft.open("w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def claim_folder(path: Path, cure: str = "choose a new folder, to keep what is there") -> None:
    """Make an empty folder for new results. Earlier results are never overwritten."""
    with blaming(path):
        path.mkdir(parents=True, exist_ok=True)
        if any(entry.suffix != _DRAFT for entry in path.iterdir()):
            raise BadInputError(f"{path}: is not empty; {cure}")


def unused_folder(parent: Path, name: str) -> Path:
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    return next(folder for name in names if not (folder := parent / name).exists())


def _read(path: Path, loads: Callable[[str], object], syntax: str) -> object:
    with blaming(path), path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise BadInputError(f"{path}: is larger than the limit of {MAX_FILE_BYTES // 2**20} MB")
    if not content.strip():
        raise BadInputError(f"{path}: is empty")
    try:
        return loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"{path}: is not valid {syntax} in UTF-8: {error}") from None
