"""The metric after the edit, and what that value rests on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from ...base.errors import FileError, Unchecked
from ...base.files.read import read_object
from ...base.files.source import Source, modified_ns_of
from ..readers.snapshots import parse_reading, read_series
from .candidate import Candidate
from .contract import Contract
from .freshness import Freshness

EvidenceKind = Literal["measured", "file", "stated"]


@dataclass(frozen=True)
class MetricEvidence:
    """A value of the metric for one candidate."""

    value: float
    # measured: gatedeck ran the oracle on this very candidate.
    # file: another tool wrote a file that is fresh.
    # stated: the caller said so.
    kind: EvidenceKind
    # The name of that file.
    file: str = ""

    @property
    def description(self) -> str:
        if self.kind == "measured":
            return "measured by gatedeck on this content"
        if self.kind == "file":
            return f"read from {self.file}, which another tool wrote after the edit"
        return "stated with --after, and not checked"


class _OracleFile(NamedTuple):
    """A file that may hold the metric: its value, or else why it cannot be read."""

    modified_ns: int
    path: Path
    value: float | None = None
    error: FileError | None = None


def _oracle_files(contract: Contract) -> list[_OracleFile]:
    """last.json, the latest measured snapshot and any unreadable one: newest first."""
    source = Source(contract.workspace.work_tree)
    layout = contract.tree_layout
    values: dict[Path, float | None] = {}
    series = read_series(source, layout, contract.baseline, contract.settings)
    measured = [each for each in series.snapshots if each.value is not None]
    if measured:
        values[measured[-1].path] = measured[-1].value
    fields = source.load(layout.last, read_object)
    if fields is not None:
        reading = parse_reading(fields, contract.baseline, contract.settings)
        values[layout.last] = reading.value

    files = [
        _OracleFile(modified_ns_of(path) or 0, path, value)
        for path, value in values.items()
        if value is not None
    ]
    for problem in source.problems:
        path = source.root / problem.path
        error = FileError(path, problem.message, problem.line)
        files.append(_OracleFile(modified_ns_of(path) or 0, path, error=error))
    # Of two from one instant, an unreadable one comes first.
    return sorted(files, key=lambda file: (-file.modified_ns, file.error is None))


def unmeasured(why: str, contract: Contract) -> Unchecked:
    cure = "run the oracle (--measure), or give --after"
    if contract.settings.require_measured:
        cure = f"run `gatedeck gate {contract.domain} --measure`"
    return Unchecked(f"the edit is unmeasured: {why}; {cure}")


def require_on_disk(candidate: Candidate) -> None:
    """Refuse an index that the files differ from, since commands only see the files."""
    if candidate.unstaged:
        raise Unchecked(
            f"the commit is unmeasured: {candidate.unstaged[0]} is not as it is "
            "staged; stage it, stash it or list it in .git/info/exclude, and measure"
        )


def stated(candidate: Candidate, value: float) -> MetricEvidence:
    """The value that the caller gave, if the contract allows for that."""
    contract = candidate.contract
    if contract.settings.require_measured:
        raise unmeasured("require_measured is set, so --after does not count", contract)
    require_on_disk(candidate)
    return MetricEvidence(value, "stated")


def find_evidence(candidate: Candidate, freshness: Freshness) -> MetricEvidence:
    """The newest value that speaks for the candidate. Raises if there is none."""
    contract = candidate.contract
    measurement = freshness.measurement
    objections: list[str] = []
    files = [] if contract.settings.require_measured else _oracle_files(contract)
    for file in files:
        if measurement and file.modified_ns <= measurement.ended_ns:
            break
        objection = freshness.objection_to(file.path)
        if objection:
            objections.append(objection)
        elif file.error:
            raise file.error
        elif file.value is not None and not freshness.writer_of(file.path):
            return MetricEvidence(file.value, "file", file.path.name)
    if measurement and measurement.value is not None:
        return MetricEvidence(measurement.value, "measured")

    require_on_disk(candidate)
    if contract.settings.require_measured:
        why = "require_measured is set, and gatedeck has not measured this content"
        raise unmeasured(why, contract)
    objections.append(f"{contract.domain} has no real measurement")
    raise unmeasured(objections[0], contract)
