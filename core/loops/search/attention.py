"""What a loop's gain puts under "Needs you": it is untested, unreal, or too good."""

from collections.abc import Sequence
from itertools import takewhile

from ...base.text import count, number, short_id
from ...base.values import Object, as_number, as_text
from ...workspace.attention import Attention, Label
from ...workspace.roots import Workspace
from ..confirm.rules import gain_of
from ..confirm.summary import ends_text, findings, gain_text, headline
from ..health import LoopHealth
from ..models import PROPOSER_FAILED
from .rules import edits_with_one_value, too_good

_LABEL_OF_VERDICT: dict[str, Label] = {
    "overfit": "OVERFIT",
    "worse": "REGRESSED",
    "unconfirmed": "UNCONFIRMED",
}
# Until so many tries have ended, it is no sign of anything that none was measured.
_TRIES_TO_MEASURE_ONE = 3
# A proposer may fail now and then. So many failures in a row have a common cause.
_PROPOSER_FAILURES_IN_A_ROW = 3


class _GainItems:
    """The items about one domain's gain and its latest search."""

    def __init__(self, workspace: Workspace, health: LoopHealth) -> None:
        self._workspace = workspace
        self._health = health
        self._domain = health.domain
        verdicts = [each.row for each in self._domain.history if each.kind == "gate"]
        of_searches = [row for row in verdicts if "search_id" in row]
        self._loop_id = as_text(of_searches[-1].get("loop_id")) if of_searches else ""
        self._latest_tries: list[Object] = [
            row for row in of_searches if row.get("loop_id") == self._loop_id
        ]

    def all(self) -> list[Attention]:
        items = [
            self._not_confirmed(),
            self._too_good(),
            self._one_value(),
            self._nothing_measured() or self._proposer_failing(),
        ]
        return [item for item in items if item]

    def _item(
        self, kind: str, label: Label, title: str, detail: str, evidence: str
    ) -> Attention:
        domain = self._domain
        path = domain.baseline.history_file
        if kind == "gain" and domain.confirmations:
            path = domain.layout.confirmations
        return Attention(
            id=f"{kind}:{domain.name}",
            label=label,
            title=f"{domain.name}: {title}",
            detail=detail,
            subject="gain" if kind in ("gain", "leap") else "loops",
            target=domain.name,
            evidence=evidence,
            path=self._workspace.relative(path) if path.exists() else "",
        )

    def _not_confirmed(self) -> Attention | None:
        health = self._health
        claim = health.claim
        confirmation = health.confirmation
        if claim and claim.is_of_search and confirmation is None:
            if health.running or claim.gain <= 0:
                return None
            title = f"the claimed gain of {gain_text(claim.gain)} is untested"
            detail = (
                "A search's best number is the luckiest of many. To measure it again: "
                f"gatedeck confirm {self._domain.name}"
            )
            return self._item("gain", "UNCONFIRMED", title, detail, claim.best.commit)
        confirmation = confirmation or health.latest_confirmation
        if confirmation is None or confirmation.verdict == "confirmed":
            return None
        label = _LABEL_OF_VERDICT[confirmation.verdict]
        title = headline(confirmation).removeprefix(f"{label.lower()}: ")
        if confirmation != health.confirmation:
            title = f"{ends_text(confirmation)}, {title}"
        detail = findings(confirmation)[0]
        return self._item("gain", label, title, detail, confirmation.id)

    def _too_good(self) -> Attention | None:
        claim = self._health.claim
        confirmation = self._health.confirmation
        # Fresh seeds repeat a leak. Only a hold-out can speak for or against one.
        is_settled = confirmation is not None and confirmation.holdout is not None
        if claim is None or not claim.is_of_search or is_settled:
            return None
        gains: list[float] = []
        leap = None
        for edit in claim.edits:
            why = too_good(edit.before, edit.after, gains, claim.polarity)
            gains.append(gain_of(edit.before, edit.after, claim.polarity))
            if why:
                name = edit.description or short_id(edit.commit)
                title = f"one edit gained {gain_text(gains[-1])}, {why}"
                detail = (
                    f'"{name}" was kept. Read its diff for a leak of the test data or '
                    "a change to the score, or set a holdout and confirm."
                )
                leap = self._item("leap", "SUSPECT", title, detail, edit.commit)
        return leap

    def _one_value(self) -> Attention | None:
        # A tree that was measured before is no different edit.
        run = [
            row for row in self._latest_tries if row.get("oracle_seconds") is not None
        ]
        values = [as_number(row.get("after_metric")) for row in run]
        known = [value for value in values if value is not None]
        if not known:
            return None
        same = edits_with_one_value(as_number(run[0].get("before_metric")), known)
        if not same:
            return None
        title = f"{same} different edits all gave exactly {number(known[-1], 7)}"
        detail = (
            "The oracle may not be running the edited code: an installed package, a "
            "cache or an absolute path may lead it to your checkout."
        )
        return self._item("same-value", "SUSPECT", title, detail, self._loop_id)

    def _nothing_measured(self) -> Attention | None:
        tries = self._latest_tries
        if len(tries) < _TRIES_TO_MEASURE_ONE:
            return None
        for row in tries:
            if row.get("after_metric") is not None and row.get("reason") != "no_change":
                return None
        title = f"none of {count(len(tries), 'try', 'tries')} was measured"
        detail = f"The last: {as_text(tries[-1].get('diagnostic'))}"
        return self._item("unmeasured", "FAILED", title, detail, self._loop_id)

    def _proposer_failing(self) -> Attention | None:
        """The proposer has stopped working, which would else look like a plateau."""
        latest_first = reversed(self._latest_tries)
        failed = list(
            takewhile(lambda row: row.get("reason") == PROPOSER_FAILED, latest_first)
        )
        if len(failed) < _PROPOSER_FAILURES_IN_A_ROW:
            return None
        title = f"the proposer failed in the last {count(len(failed), 'try', 'tries')}"
        detail = (
            f"The last: {as_text(failed[0].get('diagnostic'))}. Check its quota and "
            "its login: such tries count against `patience`."
        )
        return self._item("proposer", "FAILED", title, detail, self._loop_id)


def gain_items(workspace: Workspace, loops: Sequence[LoopHealth]) -> list[Attention]:
    return [item for health in loops for item in _GainItems(workspace, health).all()]
