"""Pydantic bases for gatedeck's own files, and errors that name the field."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from ..errors import FileError
from .read import read_object

# The version of gatedeck's files and of its JSON output.
FORMAT = 1
_MAX_FAULTS_EXPLAINED = 3

M = TypeVar("M", bound=BaseModel)


class Model(BaseModel):
    """The base of our pydantic models, which are frozen and hold no NaN or infinity."""

    # A validator is built on first use, as most commands need few and must start fast.
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)


class Record(Model):
    """The base of a model that gatedeck writes to a file, with the format's version.

    Unknown fields are ignored, so only a change of meaning needs a new format.
    """

    format: int = FORMAT

    @field_validator("format")
    @classmethod
    def _refuse_newer_format(cls, value: int) -> int:
        if value > FORMAT:
            message = f"{value} was written by a newer release; upgrade gatedeck"
            raise ValueError(message)
        return value


def is_empty(value: object) -> bool:
    """For `exclude_if`: a new field that is not in use must change no stored digest."""
    return not value


def describe_error(error: Exception) -> str:
    """Word an error for the user. For pydantic's, name the first few faulty fields."""
    if not isinstance(error, ValidationError):
        return str(error)
    explanations: list[str] = []
    for fault in error.errors()[:_MAX_FAULTS_EXPLAINED]:
        field = ".".join(str(part) for part in fault["loc"]) or "value"
        message = fault["msg"].removeprefix("Value error, ")
        explanations.append(f"{field}: {message}")
    return "; ".join(explanations)


def validate(model: type[M], data: object, path: Path, line: int | None = None) -> M:
    """Build a model from `data`, or raise a FileError that says where it came from."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise FileError(path, describe_error(error), line) from error


def read_record(model: type[M], path: Path) -> M | None:
    """Read a JSON file into a model. None when the file does not exist."""
    if not path.exists():
        return None
    return validate(model, read_object(path), path)
