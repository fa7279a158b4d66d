"""The preview of a try, with a function for each tab; and of two tries together."""

from bisect import bisect_left

from rich.text import Text

from ...core.base.errors import FileError
from ...core.base.text import dollars, number, short_id
from ...core.base.values import Object, as_list, as_number, as_object, as_text
from ...core.loops.domain import Domain
from ...core.loops.search.journal import try_log
from ...core.operations import viewing
from ...core.workspace.roots import Workspace
from ...store.loop_queries import CycleRow
from .. import theme
from ..highlight import highlighted
from ..links import CommitLink, file_link, linked
from ..runs.logs import log_lines
from ..text import facts, hanging, joined, muted, paragraphs, plain, state_text, strong
from ..viewer import commit_text
from .tries import change_cell, outcome_text, try_number

PANES = ("Diff", "Checks", "Log", "Numbers")
_LOG_LINES = 200
_CAUSE_OF_VERDICT = {"couldnt_run": "the measurement command could not run"}


def _fields_of(domain: Domain, cycle: CycleRow) -> Object:
    verdict = domain.verdict_on(cycle.loop_id, cycle.iteration)
    return verdict.row if verdict else {}


def commit_of(domain: Domain, cycle: CycleRow) -> str:
    """A try's commit, or the stash that holds a rejected edit. May be empty."""
    fields = _fields_of(domain, cycle)
    return cycle.commit_sha or as_text(fields.get("commit") or fields.get("stash"))


def _change_text(domain: Domain, before: float | None, after: float | None) -> Text:
    change = None
    if before is not None and after is not None:
        change = change_cell(domain, after - before)
    values = f"{number(before, 6)} → {number(after, 6)}"
    return joined(values, change.text if change else None, separator="  ")


def _heading(domain: Domain, cycle: CycleRow) -> Text:
    described = domain.descriptions.get((cycle.loop_id, cycle.iteration))
    change = _change_text(domain, cycle.metric_before, cycle.metric_after)
    lines = [
        strong(described or cycle.artifact_edited),
        joined(outcome_text(domain, cycle), change, separator="  "),
    ]
    if cycle.contradicted:
        contradiction = (
            f"The ledger says {cycle.verdict}, but the numbers do not: "
            f"the metric is {domain.polarity}."
        )
        lines.append(plain(contradiction, theme.ALARM))
    verdict = domain.verdict_on(cycle.loop_id, cycle.iteration)
    if verdict and not cycle.kept:
        reason = joined(verdict.reason, verdict.diagnostic, separator=": ")
        lines.append(joined(muted("Gate"), reason, separator=" "))
    elif cycle.metric_after is None:
        cause = _CAUSE_OF_VERDICT.get(cycle.verdict, cycle.verdict)
        lines.append(plain(f"It measured nothing: {cause}", theme.NEEDS_YOU))
    return joined(*lines)


def _diff(workspace: Workspace, domain: Domain, cycle: CycleRow) -> Text:
    commit = commit_of(domain, cycle)
    if not commit:
        return muted("This try names no commit, so there is no diff.")
    link = CommitLink(commit)
    is_stash = not cycle.commit_sha and _fields_of(domain, cycle).get("stash")
    verb = "git stash apply" if is_stash else "commit"
    name = f"{verb} {commit[:12]}"
    return joined(commit_text(workspace, link, is_brief=True), linked(name, link))


def _checks(domain: Domain, cycle: CycleRow) -> Text:
    verdict = domain.verdict_on(cycle.loop_id, cycle.iteration)
    if verdict is None:
        return muted("No verdict of gatedeck's gate is recorded for this try.")
    checks = [as_object(check) for check in as_list(verdict.row.get("checks"))]
    lines: list[Text] = []
    for check in checks:
        status = state_text(as_text(check.get("status")))
        status.pad_right(max(1, 6 - status.cell_len))
        name = as_text(check.get("name"))
        diagnostic = muted(as_text(check.get("diagnostic")))
        lines.append(hanging(status, joined(name, diagnostic, separator="  ")))
    grounds = [(f"Rests on, {label}", text) for label, text in verdict.grounds.items()]
    return paragraphs(joined(*lines) or state_text(verdict.outcome), facts(*grounds))


def _log(workspace: Workspace, domain: Domain, cycle: CycleRow) -> Text:
    """What a search's try printed. For any other, its line of the ledger."""
    fields = _fields_of(domain, cycle)
    if "search_id" not in fields or cycle.iteration is None:
        return _ledger_line(workspace, domain, cycle)
    log = try_log(workspace, cycle.loop_id, cycle.iteration)
    if not log.is_file():
        return plain(fields.get("output") or "Its log is no longer here.")
    return joined(file_link(workspace.relative(log)), *log_lines(log)[-_LOG_LINES:])


def _ledger_line(workspace: Workspace, domain: Domain, cycle: CycleRow) -> Text:
    """The try's line as it was written, under the header if the log is a table."""
    path = workspace.relative(domain.ledger_path)
    try:
        excerpt = viewing.excerpt(workspace, path, line=cycle.line)
    except FileError as error:
        return plain(error.message, theme.NEEDS_YOU)
    position = cycle.line - excerpt.first_line
    written = "".join(excerpt.lines[position : position + 1])
    is_json = written.lstrip().startswith("{")
    header = excerpt.lines[0] if excerpt.first_line == 1 and not is_json else ""
    names = header.split("\t")
    cells = written.split("\t")
    if len(names) == len(cells) > 1:
        return joined(
            file_link(path, line=cycle.line), facts(*zip(names, cells, strict=True))
        )
    lines = highlighted(written, "line.json" if is_json else "")
    return joined(file_link(path, line=cycle.line), muted(header), *lines)


def _numbers(domain: Domain, cycle: CycleRow) -> Text:
    numbers: dict[str, float | None] = {
        "Before": cycle.metric_before,
        "After": cycle.metric_after,
        "Change": cycle.metric_delta,
    }
    fields = _fields_of(domain, cycle)
    numbers |= as_object(fields.get("numbers"))
    log = domain.log
    if log and domain.lists_tries:
        position = bisect_left(log.tries, cycle.line, key=lambda each: each.line)
        if position < len(log.tries) and log.tries[position].line == cycle.line:
            numbers |= {name: values[position] for name, values in log.numbers.items()}
    return facts(
        *((name, as_text(value)) for name, value in numbers.items()),
        ("Verdict", cycle.verdict),
        (
            "Cost",
            dollars(as_number(fields.get("usd"))) if fields.get("agent") else None,
        ),
        ("Changed", cycle.artifact_edited),
        ("Worst item", cycle.worst_item),
        ("Run", joined(cycle.loop_id, f"iteration {cycle.iteration}", separator=", ")),
        ("When", f"{cycle.ts:%Y-%m-%d %H:%M:%S} UTC" if cycle.ts else None),
    )


def try_text(workspace: Workspace, domain: Domain, cycle: CycleRow, pane: str) -> Text:
    if pane == "Checks":
        body = _checks(domain, cycle)
    elif pane == "Log":
        body = _log(workspace, domain, cycle)
    elif pane == "Numbers":
        body = _numbers(domain, cycle)
    else:
        body = _diff(workspace, domain, cycle)
    return paragraphs(_heading(domain, cycle), body)


def comparison_text(
    workspace: Workspace, domain: Domain, earlier: CycleRow, later: CycleRow
) -> Text:
    """How the metric and the tree differ from one try to another."""
    change = _change_text(domain, earlier.metric_after, later.metric_after)
    for cycle in (earlier, later):
        if not commit_of(domain, cycle):
            name = f"Try {try_number(domain, cycle.line)}"
            return paragraphs(change, muted(f"{name} names no commit to compare."))
    link = CommitLink(commit_of(domain, later), since=commit_of(domain, earlier))
    name = linked(f"{short_id(link.since)} → {short_id(link.commit)}", link)
    return paragraphs(change, joined(name, commit_text(workspace, link)))
