"""Pydantic bases for gatedeck's own files, and errors that name the field."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from ..errors import FileError
from .read import read_object

FORMAT = 1


class Model(BaseModel):
    # Built on first use: most commands need few of the models, and start-up time matters.
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)


class Record(Model):
    """A file of our own. Unknown fields are ignored, so only a change of meaning needs a new format."""

    format: int = FORMAT

    @field_validator("format")
    @classmethod
    def _readable(cls, value: int) -> int:
        if value > FORMAT:
            raise ValueError(
                f"{value} was written by a newer release; upgrade gatedeck"
            )
        return value


M = TypeVar("M", bound=BaseModel)


def explain(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    faults = [
        f"{'.'.join(map(str, fault['loc'])) or 'value'}: {fault['msg'].removeprefix('Value error, ')}"
        for fault in error.errors()[:3]
    ]
    return "; ".join(faults)


def validate(model: type[M], data: object, path: Path, line: int | None = None) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise FileError(path, explain(error), line) from error


def read_record(model: type[M], path: Path) -> M | None:
    """The record, or None when the file does not exist."""
    return validate(model, read_object(path), path) if path.exists() else None
