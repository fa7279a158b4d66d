"""The public API for training programs in Python: build, write and compare records.

Bad input raises ValueError.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import TypeAdapter

from ..base.errors import FileError
from ..base.files.read import read_object
from ..base.files.write import write_atomic
from ..config.numeric import Schedule
from . import exclusions
from .golden import (
    CONTRACTION_KEY,
    SCHEMA,
    TOLERANCE_SUFFIX,
    ContractionPolicy,
    as_golden,
    declared_contraction,
    read_golden,
)
from .verdict import judge

__all__ = ["check", "envelope", "excluded", "write_record"]

# Each is (rtol, atol).
_DEFAULT_TOLERANCES = {
    "portable": (1e-6, 1e-4),
    "strict": (1e-12, 1e-8),
    "feature": (1e-4, 1e-3),
}
# NumPy's codes for booleans, signed and unsigned integers, and floats.
_REAL_DTYPE_KINDS = "biuf"


def envelope(array: ArrayLike) -> dict[str, Any]:
    """Summarise an array that is too large to put in a record.

    The counts and statistics should hold on another machine or compiler. The SHA-256
    of the bytes need not, so only a strict check fails on it.
    """
    values = np.atleast_1d(np.asarray(array))
    if values.size == 0 or values.dtype.kind not in _REAL_DTYPE_KINDS:
        raise ValueError("an envelope needs a non-empty array of real numbers")
    doubles = values.astype(np.float64)
    little_endian = values.astype(values.dtype.newbyteorder("<"))
    return {
        "frames": values.shape[0],
        "values": values.size,
        "minimum": float(doubles.min()),
        "maximum": float(doubles.max()),
        "mean": float(doubles.mean()),
        "stddev": float(doubles.std()),
        "l2_norm": float(np.sqrt(np.square(doubles).sum())),
        "sha256": hashlib.sha256(little_endian.tobytes()).hexdigest(),
    }


def _array_as_json(value: Any) -> Any:
    """Turn an array, a tensor or a NumPy scalar into plain lists and numbers."""
    if not hasattr(value, "tolist"):
        raise ValueError(
            f"a {type(value).__name__} cannot go into a record; "
            "use numbers, text, lists and dicts"
        )
    return value.tolist()


def write_record(
    path: str | os.PathLike[str],
    stages: Mapping[str, Any],
    *,
    seed: int,
    tolerances: Mapping[str, tuple[float, float]] | None = None,
    contraction: ContractionPolicy | None = None,
) -> None:
    """Write a record of `stages`, which go in the order in which they run.

    `tolerances` maps a tier or a stage to its (rtol, atol), and overrides the defaults.
    `contraction` declares whether the build lets a compiler fuse `a * b + c`.
    """
    header: dict[str, Any] = {"schema": SCHEMA, "seed": seed}
    if contraction is not None:
        header[CONTRACTION_KEY] = contraction
        if declared_contraction(header) is None:
            raise ValueError(
                f'contraction is {contraction!r}; use "off", "on" or "fast"'
            )
    all_tolerances = {**_DEFAULT_TOLERANCES, **(tolerances or {})}
    for name, (rtol, atol) in all_tolerances.items():
        header[f"{name}{TOLERANCE_SUFFIX}"] = {"rtol": rtol, "atol": atol}
    reserved_names = header.keys() & stages.keys()
    if reserved_names:
        raise ValueError(f"a stage cannot be called {min(reserved_names)}")

    # A NaN is written as it is, so that the check can say where it appeared.
    text = json.dumps({**header, **stages}, indent=2, default=_array_as_json)
    try:
        # Any record may become a golden, so refuse one that could not.
        as_golden(json.loads(text), Path(path))
        write_atomic(Path(path), f"{text}\n".encode())
    except FileError as error:
        raise ValueError(str(error)) from error


def excluded(
    stage: str, pass_number: int, schedule: Mapping[str, Any] | None = None
) -> list[str]:
    """Return the ids of the items to leave out of a pass. Passes count from 1.

    The default schedule is that of the harness that is running this program.
    """
    if schedule is None:
        text = os.environ.get(exclusions.ENVIRONMENT_VARIABLE, "{}")
    else:
        # Going through JSON turns pass numbers that are integers into text keys.
        text = json.dumps(schedule)
    valid_schedule = TypeAdapter(Schedule).validate_python(json.loads(text))
    return exclusions.excluded_ids(valid_schedule, stage, pass_number)


def check(
    golden: str | os.PathLike[str],
    observed: str | os.PathLike[str],
    *,
    strict: bool = False,
) -> dict[str, Any]:
    """Compare two record files, and return what `golden check --json` prints."""
    try:
        verdict = judge(read_golden(Path(golden)), read_object(Path(observed)), strict)
    except FileError as error:
        raise ValueError(str(error)) from error
    return verdict.as_json()
