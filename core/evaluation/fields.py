"""The types of a table's cells.

Tables come from many tools, and CSV has no types at all, so each of these accepts the
usual spellings of its value.
"""

import math
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, StringConstraints

from ..base.files.table import cell_number
from ..base.values import as_flag

_WORDS_FOR_MISSING = ("", "none", "null", "nan", "na", "<na>")


def _read_number(value: Any) -> Any:
    """Convert text that spells a number. The rest is left for pydantic to judge."""
    if isinstance(value, bool):
        raise ValueError("is true or false; write a number")
    if isinstance(value, str):
        number = cell_number(value)
        if number is not None:
            return number
    return value


def _read_label(value: Any) -> int:
    flag = as_flag(value)
    if flag is not None:
        return int(flag)
    number = _read_number(value)
    if number not in (0, 1):
        raise ValueError(f"is {str(value)[:40]!r}; write 0 or 1")
    return int(number)


def _missing_as_none(value: Any) -> Any:
    """Convert a missing value: NaN in a data frame, and nothing or a word in CSV."""
    if isinstance(value, str):
        text = value.strip()
        return None if text.lower() in _WORDS_FOR_MISSING else text
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


MAY_BE_MISSING = BeforeValidator(_missing_as_none)

Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)
]
MetricName = Annotated[str, StringConstraints(to_lower=True, min_length=1)]
# A fold, seed, epoch or row index. It must fit Parquet's int64, and -1 means none.
Whole = Annotated[int, Field(ge=-1, lt=2**63), BeforeValidator(_read_number)]
BinaryLabel = Annotated[int, BeforeValidator(_read_label)]
Probability = Annotated[float, Field(ge=0, le=1), BeforeValidator(_read_number)]
# The slack is for a sum of shares, which may round to just over 1.
Share = Annotated[float, Field(ge=0, le=1 + 1e-9), BeforeValidator(_read_number)]
RowCount = Annotated[int, Field(ge=0), BeforeValidator(_read_number)]
OptionalShare = Annotated[Share | None, MAY_BE_MISSING]
OptionalFloat = Annotated[float | None, BeforeValidator(_read_number), MAY_BE_MISSING]
OptionalCount = Annotated[RowCount | None, MAY_BE_MISSING]
