"""The text under the Numeric screen's charts, with a function for each pane."""

from rich.text import Text

from ...core.base import clock
from ...core.base.values import as_object, as_text
from ...core.numeric.compare import value_text
from ...core.numeric.read import HarnessResult, HarnessState
from ...core.numeric.verdict import GoldenVerdict
from ...core.operations.goldens import last_commit
from ...core.workspace.roots import Workspace
from ..text import grid, joined, labelled, plain, state_text

_MOST_DIFFERENCES = 200


def _differences_grid(verdict: GoldenVerdict) -> Text:
    rows: list[tuple[str, ...]] = []
    for difference in verdict.comparison.differences[:_MOST_DIFFERENCES]:
        error = difference.multiple_text or difference.kind
        golden = value_text(difference.golden)
        observed = value_text(difference.observed)
        # One above the other, because two values in full do not fit 80 columns.
        rows.append((difference.place, difference.field, error, "golden", golden))
        rows.append(("", "", "", "observed", observed))
    return grid(("Where", "Field", "Error", "", "Value"), rows)


def differences(result: HarnessResult) -> Text:
    """The result in a line, and each value that is beyond its tolerance."""
    # Not `capitalize`, which would lower the case of the names in the rest.
    headline = result.headline[:1].upper() + result.headline[1:]
    lines = [plain(headline, "bold")]
    if result.origin == "gate":
        remark = "This is the last edit that the gate compared, and rejected."
        lines.append(plain(remark, "dim"))
    if result.verdict and result.verdict.comparison.differences:
        lines.append(_differences_grid(result.verdict))
    return joined(*lines)


def invariants(result: HarnessResult) -> Text:
    """Each rule that a record must obey whatever its golden is, and whether it does."""
    if result.verdict is None or not result.verdict.invariants:
        advice = "None was checked. Declare them as [[numeric.NAME.invariants]]."
        return plain(advice, "dim")
    lines: list[Text] = []
    for check in result.verdict.invariants:
        state = state_text("fail" if check.fault else "pass")
        fault = plain(check.fault, "red")
        lines.append(joined(state, check.rule, fault, separator="  "))
    return joined(*lines)


def golden(workspace: Workspace, harness: HarnessState, result: HarnessResult) -> Text:
    """Why the golden last changed and who approved that, and its tolerances."""
    lines: list[Text | None] = []
    if harness.changed_without_approval:
        lines.append(plain("It has changed since, without approval.", "bold red"))
    update = harness.update
    if update:
        reason = as_text(as_object(update.request.plan).get("reason"))
        lines.append(labelled("Last changed because", reason))
    if update and update.decision:
        decided = update.decision.decided
        lines.append(labelled("Approved", f"by {decided.by}, {clock.ago(decided.at)}"))

    path = harness.settings.golden
    lines.append(labelled("Last commit", last_commit(workspace, path) or "none"))
    lines.append(labelled("File", path))
    if result.verdict:
        for name, tolerance in result.verdict.golden.tolerances.items():
            lines.append(labelled(f"{name.capitalize()} tolerance", str(tolerance)))
    if result.observation and result.observation.exclusions:
        lines.append(labelled("Exclusions", as_text(result.observation.exclusions)))
    return joined(*lines)
