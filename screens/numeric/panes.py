"""The text beside the Numeric screen's charts, with a function for each pane."""

from rich.text import Text

from ...core.base import clock
from ...core.base.values import as_object, as_text
from ...core.numeric.compare import Mismatch, value_text
from ...core.numeric.read import HarnessResult, HarnessState
from ...core.operations.goldens import last_commit
from ...core.operations.status import Status
from ...core.workspace.roots import Workspace
from .. import theme
from ..links import FileLink, file_link, linked
from ..text import facts, joined, muted, paragraphs, plain, state_text, strong


def error_text(difference: Mismatch) -> str:
    return difference.multiple_text or difference.kind


def golden_link(harness: HarnessState, difference: Mismatch) -> FileLink:
    """Where the golden has the value that differs."""
    position = "" if difference.pass_number is None else str(difference.pass_number - 1)
    path = filter(None, (difference.stage, position, difference.field))
    return FileLink(harness.settings.golden, ".".join(path))


def difference_text(
    harness: HarnessState, result: HarnessResult, difference: Mismatch | None
) -> Text:
    """The result in a line, and one value that is beyond its tolerance in full."""
    # Not `capitalize`, which would lower the case of the names in the rest.
    headline = strong(result.headline[:1].upper() + result.headline[1:])
    remark = None
    if result.origin == "gate":
        remark = muted("This is the last edit that the gate compared, and rejected.")
    if difference is None:
        return joined(headline, remark)
    place = f"{difference.place} {difference.field}"
    values = facts(
        ("Where", linked(place, golden_link(harness, difference))),
        ("Golden", value_text(difference.golden)),
        ("Observed", value_text(difference.observed)),
        ("Error", error_text(difference)),
    )
    return paragraphs(joined(headline, remark), values)


def harness_preview(status: Status, name: str) -> Text | None:
    """A harness's own check and its first divergence, for the Overview."""
    for harness in status.harnesses:
        if harness.name == name:
            verdict = harness.check.verdict
            first = verdict.comparison.first_divergence if verdict else None
            return difference_text(harness, harness.check, first)
    return None


def invariants(result: HarnessResult) -> Text:
    """Each rule that a record must obey whatever its golden is, and whether it does."""
    if result.verdict is None or not result.verdict.invariants:
        advice = "None was checked. Declare them as [[numeric.NAME.invariants]]."
        return muted(advice)
    lines: list[Text] = []
    for check in result.verdict.invariants:
        state = state_text("fail" if check.fault else "pass")
        fault = plain(check.fault, theme.BAD)
        lines.append(joined(state, check.rule, fault, separator="  "))
    return joined(*lines)


def golden(workspace: Workspace, harness: HarnessState, result: HarnessResult) -> Text:
    """Why the golden last changed and who approved that, and its tolerances."""
    pairs: list[tuple[str, Text | str]] = []
    update = harness.update
    if update:
        pairs.append(
            ("Changed for", as_text(as_object(update.request.plan).get("reason")))
        )
    if update and update.decision:
        decided = update.decision.decided
        pairs.append(("Approved", f"by {decided.by}, {clock.ago(decided.at)}"))

    path = harness.settings.golden
    pairs.append(("Last commit", last_commit(workspace, path) or "none"))
    pairs.append(("File", file_link(path)))
    policy = result.verdict.contraction_text if result.verdict else harness.contraction
    pairs.append(("Contraction", policy or "not declared"))
    if result.verdict:
        for name, tolerance in result.verdict.golden.tolerances.items():
            pairs.append((name.capitalize(), f"tolerance {tolerance}"))
    if result.observation and result.observation.exclusions:
        pairs.append(("Exclusions", as_text(result.observation.exclusions)))
    alarm = None
    if harness.changed_without_approval:
        alarm = plain("It has changed since, without approval.", theme.ALARM)
    return joined(alarm, facts(*pairs))
