"""For a training program in Python: build a record, write it, and compare two. Bad input raises ValueError."""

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
from .golden import SCHEMA, as_golden, read_golden
from .verdict import judge

__all__ = ["check", "envelope", "excluded", "write_record"]

_TOLERANCES = {
    "portable": (1e-6, 1e-4),
    "strict": (1e-12, 1e-8),
    "feature": (1e-4, 1e-3),
}


def envelope(array: ArrayLike) -> dict[str, Any]:
    """Counts and statistics that survive another compiler, and the SHA-256 of the bytes, which need not."""
    values = np.atleast_1d(np.asarray(array))
    if values.size == 0 or values.dtype.kind not in "biuf":
        raise ValueError("an envelope needs a non-empty array of real numbers")
    wide = values.astype(np.float64)
    return {
        "frames": values.shape[0],
        "values": values.size,
        "minimum": float(wide.min()),
        "maximum": float(wide.max()),
        "mean": float(wide.mean()),
        "stddev": float(wide.std()),
        "l2_norm": float(np.sqrt(np.square(wide).sum())),
        "sha256": hashlib.sha256(
            values.astype(values.dtype.newbyteorder("<")).tobytes()
        ).hexdigest(),
    }


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise ValueError(
            f"a {type(value).__name__} cannot go into a record; use numbers, text, lists and dicts"
        )
    return value.tolist()


def write_record(
    path: str | os.PathLike[str],
    stages: Mapping[str, Any],
    *,
    seed: int,
    tolerances: Mapping[str, tuple[float, float]] | None = None,
) -> None:
    """`stages` go in the order that they run. `tolerances` maps a tier or a stage to its (rtol, atol)."""
    blocks = {
        f"{k}_tolerance": {"rtol": r, "atol": a}
        for k, (r, a) in {**_TOLERANCES, **(tolerances or {})}.items()
    }
    head = {"schema": SCHEMA, "seed": seed, **blocks}
    if taken := head.keys() & stages.keys():
        raise ValueError(f"a stage cannot be called {min(taken)}")
    text = json.dumps(
        {**head, **stages}, indent=2, default=_plain
    )  # NaN stays, so that the check names it
    try:
        as_golden(json.loads(text), Path(path))
        write_atomic(Path(path), f"{text}\n".encode())
    except FileError as error:
        raise ValueError(str(error)) from error


def excluded(
    stage: str, pass_number: int, schedule: Mapping[str, Any] | None = None
) -> list[str]:
    """The ids to leave out of a pass, counted from 1. The default schedule is that of the harness that is running."""
    given = json.loads(
        os.environ.get(exclusions.VARIABLE, "{}")
        if schedule is None
        else json.dumps(schedule)
    )
    return exclusions.resolve(
        TypeAdapter(Schedule).validate_python(given), stage, pass_number
    )


def check(
    golden: str | os.PathLike[str],
    observed: str | os.PathLike[str],
    *,
    strict: bool = False,
) -> dict[str, Any]:
    """What `gatedeck golden check --json` prints for two files."""
    try:
        return judge(
            read_golden(Path(golden)), read_object(Path(observed)), strict
        ).as_json()
    except FileError as error:
        raise ValueError(str(error)) from error
