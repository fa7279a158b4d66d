"""Raw Stage 2 numbers beside the main experiment's. Nothing here judges."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...base.errors import FileError
from ...base.files.read import read_json
from ...base.values import as_number, leaves
from ...config.verify import VerifySettings
from ..models import Variant

_MAIN_MARK = re.compile(
    r"(?:^|(?<=[._]))(?:main_experiment|main|baseline)[._]|_(?:main|baseline)$"
)
_COMPARISON = re.compile(r"(^|[._])(delta|vs|diff)([._]|$)")
MAX_ROWS = 20_000


@dataclass(frozen=True)
class RawMetric:
    file: str
    name: str
    value: Any
    main: Any = None
    main_source: str = ""

    @property
    def difference(self) -> float | None:
        value, main = as_number(self.value), as_number(self.main)
        return None if value is None or main is None else value - main


def _flatten(path: Path) -> dict[str, Any]:
    try:
        return dict(leaves(read_json(path)))
    except FileError as error:
        return {"(unreadable)": error.message}


def _own_pairs(values: dict[str, Any]) -> dict[str, str]:
    """Names to their twins in the same file: `main_mrr` serves `mrr`, or else the only `….mrr`."""
    pairs: dict[str, str] = {}
    for name, value in values.items():
        bare = _MAIN_MARK.sub("", name)
        if (
            bare != name
            and as_number(value) is not None
            and not _COMPARISON.search(name)
        ):
            matches = (
                [bare]
                if bare in values
                else [other for other in values if other.endswith(f".{bare}")]
            )
            if len(matches) == 1:
                pairs[matches[0]] = name
    return pairs


def claim_metrics(
    root: Path, settings: VerifySettings, claim_id: str, variant: Variant
) -> list[RawMetric]:
    """Those with a counterpart in the main experiment come first."""
    configured = settings.claim(claim_id).results
    main_results = root / configured if configured else None
    main = _flatten(main_results) if main_results and main_results.exists() else {}
    rows: list[RawMetric] = []
    for path in sorted(variant.results, key=lambda path: path.name != "result.json"):
        values, file = _flatten(path), path.relative_to(variant.folder).as_posix()
        pairs = _own_pairs(values)
        for name, value in values.items():
            if name in pairs:
                rows.append(
                    RawMetric(file, name, value, values[pairs[name]], pairs[name])
                )
            elif main_results and name in main:
                rows.append(RawMetric(file, name, value, main[name], main_results.name))
            else:
                rows.append(RawMetric(file, name, value))
        if len(rows) > MAX_ROWS:
            return [
                *rows[:MAX_ROWS],
                RawMetric(
                    file, "(cut)", f"only the first {MAX_ROWS:,} values are shown"
                ),
            ]
    return sorted(rows, key=lambda row: row.difference is None)
