"""The metric before the edit: the last kept value that belongs to the base commit.

The ledger is shared by all branches, so a later row may be about other code.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ...base.errors import FileError, Unchecked
from .. import rules
from ..cycle_journal import read_cycles
from ..models import RecordedCycle
from .contract import Contract

_COMMIT_ID = re.compile(r"[0-9a-fA-F]{4,64}")
# Looking for a commit's change in the base takes two git commands.
_MOST_COMMITS_TO_LOOK_FOR = 10


@dataclass(frozen=True)
class ValueBefore:
    value: float
    # Where it is from, in words for the operator.
    origin: str


def _commit_of(recorded: RecordedCycle) -> str | None:
    """The cycle's own commit, or else the one that it was recorded on."""
    written = recorded.cycle.commit_sha.strip()
    return written if _COMMIT_ID.fullmatch(written) else recorded.head


class _Lineage:
    """Says which of some cycles belong to the base commit."""

    def __init__(self, contract: Contract, cycles: Sequence[RecordedCycle]) -> None:
        self._contract = contract
        self._written = {commit for commit in map(_commit_of, cycles) if commit}
        self._looks_left = _MOST_COMMITS_TO_LOOK_FOR

    def belongs(self, recorded: RecordedCycle) -> Literal["yes", "no", "perhaps"]:
        written = _commit_of(recorded)
        if written is None or not self._contract.commit:
            return "yes"
        commit = self._ids.get(written)
        if commit is None:
            return "perhaps"  # a shallow clone lacks it, or git has discarded it
        is_its_own = written != recorded.head or bool(recorded.cycle.commit_sha)
        if commit not in self._not_in_base:
            # Another worktree may have had the same commit, with other edits on top.
            return "yes" if is_its_own or not recorded.is_from_elsewhere else "perhaps"
        return "perhaps" if is_its_own and self._base_has_change_of(commit) else "no"

    @cached_property
    def _ids(self) -> dict[str, str]:
        return self._contract.git.resolve_all(sorted(self._written))

    @cached_property
    def _not_in_base(self) -> set[str]:
        revisions = [*self._ids.values(), f"^{self._contract.commit}"]
        listed = self._contract.git.feed(["rev-list", "--stdin"], revisions, end="\n")
        return set(listed.decode().split())

    def _base_has_change_of(self, commit: str) -> bool:
        """Whether an amend, rebase or squash seems to have carried a commit over."""
        self._looks_left -= 1
        if self._looks_left < 0:
            return False
        contract = self._contract
        diff = ["diff-tree", "-r", "-z", "--name-only", "--relative", "--no-commit-id"]
        changed = contract.git.run_for_names(*diff, commit)
        content = set(filter(contract.is_content, changed))
        differing = contract.git.run_for_names(*diff, commit, contract.commit)
        return bool(content) and content.isdisjoint(differing)


def _as_value(recorded: RecordedCycle) -> ValueBefore:
    cycle = recorded.cycle
    assert cycle.metric_after is not None
    origin = f"kept in cycle {cycle.iteration} of {cycle.loop_id}"
    return ValueBefore(cycle.metric_after, origin)


def _last_kept(
    contract: Contract, recorded: Sequence[RecordedCycle]
) -> tuple[ValueBefore | None, ValueBefore | None]:
    """The last kept value that belongs to the base, and a later one that may."""
    kept = [
        each
        for each in recorded
        if each.cycle.kept and each.cycle.metric_after is not None
    ]
    lineage = _Lineage(contract, kept)
    doubtful = None
    for each in reversed(kept):
        belongs = lineage.belongs(each)
        if belongs == "yes":
            return _as_value(each), doubtful
        if belongs == "perhaps":
            doubtful = doubtful or _as_value(each)
    return None, doubtful


def find_value_before(contract: Contract) -> ValueBefore:
    """The last kept value, else the baseline's. Raises at a damaged line."""
    workspace = contract.workspace
    try:
        # It is nearly always near the end, so a long ledger is seldom read whole.
        recorded = read_cycles(workspace, contract.domain, only_latest=True)
    except FileError:
        recorded = []  # only reading it whole gives the number of the line
    certain, doubtful = _last_kept(contract, recorded)
    if certain is None:
        recorded = read_cycles(workspace, contract.domain)
        certain, doubtful = _last_kept(contract, recorded)

    baseline = contract.baseline
    if certain and doubtful:
        # In doubt, the edit is held to the better of the two.
        is_better = rules.loss(certain.value, doubtful.value, baseline.polarity) < 0
        return doubtful if is_better else certain
    value = certain or doubtful
    if value:
        return value
    if baseline.value is None:
        raise Unchecked(
            "there is no committed cycle and no primary_baseline to compare with; "
            "give --before"
        )
    if any(each.cycle.kept for each in recorded):
        return ValueBefore(baseline.value, "the baseline; no kept cycle is an ancestor")
    return ValueBefore(baseline.value, "the baseline")
