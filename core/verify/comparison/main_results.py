"""Finding the files that hold the main experiment's results."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ...base.files.source import Source
from .. import layout
from ..evidence import aliases
from ..evidence.shared_files import markdown_at
from ..models import Claim

_MOST_FILES = 8
_LONGEST_LINE = 5000
_DATA_PATH = re.compile(r"(?<![\w./-])[\w./-]+\.(?:jsonl|json|csv|tsv)\b")
_NOT_MAIN = re.compile(r"verify|variant|swap|sanity|ledger|verdict", re.IGNORECASE)


def _mentions(line: str, names: tuple[str, ...]) -> bool:
    return any(
        re.search(rf"\b{re.escape(name)}\b", line, re.IGNORECASE) for name in names
    )


def _lines_about(source: Source, claim: Claim, is_only_claim: bool) -> Iterator[str]:
    """Yield the text that is about a claim: its audits, and its parts of the plan."""
    evidence = claim.evidence
    for audit in evidence.main_audits.present:
        yield from markdown_at(source, source.root / audit.verdict.path).split()
    names = (claim.id, *claim.milestones)
    for document in (layout.TRACKER, layout.RESULTS, layout.PLAN):
        is_in_own_section = False
        for line in markdown_at(source, source.root / document).split("\n"):
            if line.startswith("#"):
                is_in_own_section = _mentions(line, names)
            names_no_claim = not re.search(r"\b[Cc]\d", line)
            is_implied = names_no_claim and (is_only_claim or is_in_own_section)
            if is_implied or _mentions(line, names):
                yield line[:_LONGEST_LINE]
    for audit in evidence.variant_audits.present:
        for line in markdown_at(source, source.root / audit.verdict.path).split("\n"):
            if "main" in line.lower():
                yield line[:_LONGEST_LINE]


def _inside(root: Path, name: str) -> Path | None:
    """The file that a text names, if it is in the workspace and could be a result."""
    if _NOT_MAIN.search(name) or aliases.NOT_A_RESULT.search(name):
        return None
    # `Path.is_file` raises for a name that is too long, and files give these names.
    if not os.path.isfile(root / name):  # noqa: PTH113
        return None
    path = (root / name).resolve()
    if not path.is_relative_to(root.resolve()):
        return None
    return root / path.relative_to(root.resolve())


def main_result_files(
    source: Source, claim: Claim, configured: str | None, *, is_only_claim: bool
) -> list[Path]:
    """The configured file, or else those that the audits, tracker or plan name."""
    if configured:
        path = source.root / configured
        return [path] if source.stamp(path) else []
    names = [
        name
        for line in _lines_about(source, claim, is_only_claim)
        for name in _DATA_PATH.findall(line)
    ]
    paths = [_inside(source.root, name) for name in dict.fromkeys(names)]
    return list(dict.fromkeys(path for path in paths if path))[:_MOST_FILES]
