"""A variant's raw numbers beside the main experiment's. Nothing here judges."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...base.errors import FileError
from ...base.files.read import read_json
from ...base.values import as_number, leaves
from ...config.verify import VerifySettings
from ..models import Variant

MAX_ROWS = 20_000

# What marks a number as the main experiment's: main_mrr, baseline.mrr or mrr_main.
_MAIN_MARK = re.compile(
    r"(?:^|(?<=[._]))(?:main_experiment|main|baseline)[._]|_(?:main|baseline)$"
)
# A name such as delta_vs_main has the mark too, but its number is a difference.
_COMPARISON = re.compile(r"(^|[._])(delta|vs|diff)([._]|$)")


@dataclass(frozen=True)
class RawMetric:
    """One value of a variant's results, with the main experiment's if there is one."""

    # The result file, relative to the variant's folder.
    file: str
    # The value's dotted path in that file.
    name: str
    value: Any
    main: Any = None
    # Where `main` is from: another field of the same file, or the main results file.
    main_source: str = ""

    @property
    def difference(self) -> float | None:
        value = as_number(self.value)
        main = as_number(self.main)
        if value is None or main is None:
            return None
        return value - main


def _read_flattened(path: Path) -> dict[str, Any]:
    """Return a file's values by their dotted paths, or one entry that says why not."""
    try:
        return dict(leaves(read_json(path)))
    except FileError as error:
        return {"(unreadable)": error.message}


def _main_counterparts(values: dict[str, Any]) -> dict[str, str]:
    """Map names to the fields of the same file that hold the main experiment's number.

    `main_mrr` is the counterpart of `mrr`, or else of the only name ending in `.mrr`.
    """
    counterparts: dict[str, str] = {}
    for name, value in values.items():
        unmarked = _MAIN_MARK.sub("", name)
        if unmarked == name or as_number(value) is None or _COMPARISON.search(name):
            continue
        if unmarked in values:
            counterparts[unmarked] = name
            continue
        nested = [other for other in values if other.endswith(f".{unmarked}")]
        if len(nested) == 1:
            counterparts[nested[0]] = name
    return counterparts


def _file_metrics(
    variant: Variant, path: Path, main_values: dict[str, Any], main_file: str
) -> list[RawMetric]:
    file = path.relative_to(variant.folder).as_posix()
    values = _read_flattened(path)
    counterparts = _main_counterparts(values)
    rows: list[RawMetric] = []
    for name, value in values.items():
        if name in counterparts:
            counterpart = counterparts[name]
            rows.append(RawMetric(file, name, value, values[counterpart], counterpart))
        elif name in main_values:
            rows.append(RawMetric(file, name, value, main_values[name], main_file))
        else:
            rows.append(RawMetric(file, name, value))
    return rows


def claim_metrics(
    root: Path, settings: VerifySettings, claim_id: str, variant: Variant
) -> list[RawMetric]:
    """List a variant's values, first those that the main experiment has as well."""
    main_values: dict[str, Any] = {}
    main_file = ""
    configured = settings.claim(claim_id).results
    if configured and (root / configured).exists():
        main_path = root / configured
        main_values = _read_flattened(main_path)
        main_file = main_path.name

    rows: list[RawMetric] = []
    for path in variant.results_main_first:
        rows += _file_metrics(variant, path, main_values, main_file)
        if len(rows) > MAX_ROWS:
            notice = f"only the first {MAX_ROWS:,} values are shown"
            return [*rows[:MAX_ROWS], RawMetric(rows[-1].file, "(cut)", notice)]
    return sorted(rows, key=lambda row: row.difference is None)
