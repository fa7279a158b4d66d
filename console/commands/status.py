"""`gatedeck status` and `gatedeck dismiss`."""

from collections.abc import Sequence
from dataclasses import dataclass

import click

from ...core.base import clock
from ...core.base.process import command_line
from ...core.base.text import markdown_table, markdown_text
from ...core.evaluation import summary as evaluation_summary
from ...core.loops.health import health_words
from ...core.loops.summary import loop_notes
from ...core.operations import status as operations
from ...core.operations.digest import TimelineDigest, make_digest
from ...core.operations.since import parse_since
from ...core.operations.status import Status
from ...store.status import current_status
from ..digest import show_digest, show_digest_as_markdown
from ..invocation import (
    current_actor,
    current_workspace,
    exit_pass_or_fail,
    json_option,
)
from ..output import cell_text, inform, show, show_json, show_table


@dataclass(frozen=True)
class _StatusSection:
    """A table under a title. With no header, it is a list of one cell a row."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


def _list_section(title: str, lines: Sequence[str]) -> _StatusSection:
    return _StatusSection(title, (), [(line,) for line in lines])


def _needs_you(status: Status) -> _StatusSection:
    rows = [(item.label, item.title, item.id) for item in status.attention]
    return _StatusSection("Needs you", ("What", "Title", "Id"), rows)


def _loops(status: Status) -> _StatusSection:
    header = (
        "Loop",
        "Metric",
        "Health",
        "Last",
        "Measured",
        "Baseline",
        "Best",
        "Better",
        "Measurements",
        "Cycles",
    )
    rows = [
        (
            loop.domain.name,
            loop.domain.metric,
            ", ".join(health_words(loop.states, loop.shape)),
            loop.last_measured and loop.last_measured.value,
            loop.last_measured and loop.last_measured.date,
            loop.domain.baseline_value,
            loop.best,
            (loop.domain.polarity or "unknown").removesuffix("-is-better"),
            loop.measurements,
            loop.domain.ledger.cycles,
        )
        for loop in status.loops
    ]
    return _StatusSection("Loops", header, rows)


def _claims(status: Status) -> _StatusSection:
    rows = [
        (
            claim.id,
            claim.conclusion,
            claim.state,
            claim.reported and claim.reported.value,
            claim.standing,
            claim.assessment.headline,
        )
        for claim in status.tree.claims
    ]
    header = ("Claim", "Conclusion", "Computed", "Reported", "Standing", "Why")
    return _StatusSection("Claims", header, rows)


def _goldens(status: Status) -> _StatusSection:
    rows = [
        (harness.name, harness.check.state, harness.check.headline)
        for harness in status.harnesses
    ]
    return _StatusSection("Goldens", ("Name", "State", "Result"), rows)


def _live_runs(status: Status) -> _StatusSection:
    rows = [(run.id, run.state_text, run.record.title) for run in status.live_runs]
    return _StatusSection("Live runs", ("Run", "State", "Title"), rows)


def _notes(status: Status) -> _StatusSection:
    notes = [
        f"{item.id} is settled by: {command_line(item.remedy)}"
        for item in status.attention
        if item.remedy
    ]
    notes += evaluation_summary.notes(status.evaluation)
    for loop in status.loops:
        notes += [f"{loop.domain.name}: {note}" for note in loop_notes(loop)]
    for claim in status.tree.claims:
        notes += [f"{claim.id}: {flag}." for flag in claim.assessment.flags]
    expired = status.signal_counts()["expired"]
    if expired:
        notes.append(f"{expired} unacknowledged signals are past their time to live.")
    return _list_section("Notes", notes)


def _problems(status: Status) -> _StatusSection:
    rows = [(problem.place, problem.message) for problem in status.problems]
    return _StatusSection("Problems", ("Where", "What"), rows)


def _sections(status: Status) -> list[_StatusSection]:
    """The sections that have something in them."""
    sections = [
        _needs_you(status),
        _list_section("Last day", status.last_day()),
        _loops(status),
        _claims(status),
        _list_section("Evaluation", status.evaluation_lines()),
        _goldens(status),
        _live_runs(status),
        _notes(status),
        _problems(status),
    ]
    return [section for section in sections if section.rows]


def show_status(status: Status) -> None:
    if not status.attention:
        show("Nothing needs you.\n")
    sections = _sections(status)
    for section in sections:
        show(section.title)
        show_table(section.header, section.rows, indent="  ")
        show("")
    if not sections:
        show(
            "Nothing was found in state/, verify/ or evals/, and no log such as "
            "results.tsv or autoresearch.jsonl down to two folders deep. Name a log "
            'with log = "PATH" under [loops.NAME] in gatedeck.toml, or try: '
            "gatedeck demo"
        )


def _outcome_of_check(status: Status) -> str:
    if status.is_contradicted:
        return "found a disagreement or regression"
    if not status.passes_check:
        return "a reported state is unconfirmed"
    if status.problems_in_evidence:
        return "could not check, since some evidence is unreadable"
    return "no disagreement or regression"


def _show_markdown(status: Status) -> None:
    show(f"## gatedeck: {_outcome_of_check(status)}")
    for section in _sections(status):
        rows = [[cell_text(cell) for cell in row] for row in section.rows]
        if section.header:
            body = markdown_table(section.header, rows)
        else:
            body = "\n".join(f"- {markdown_text(line)}" for (line,) in rows)
        show(f"\n### {section.title}\n\n{body}")


def _show_digest(
    digest: TimelineDigest, *, check: bool, markdown: bool, as_json: bool
) -> None:
    if as_json:
        show_json(digest)
        return
    if markdown:
        show_digest_as_markdown(digest)
    else:
        show_digest(digest)
    if check:
        show(f"\nCheck: {_outcome_of_check(digest.status)}.")


@click.command("status")
@click.option(
    "--check",
    is_flag=True,
    help=(
        "Exit 1 on any of these, even if dismissed: a reported verdict that the "
        "evidence contradicts or cannot confirm; a loop that has regressed, or whose "
        "gain is overfit or worse; a golden that has diverged, or was changed without "
        "approval. Otherwise exit 2 if evidence is unreadable."
    ),
)
@click.option("--markdown", is_flag=True, help="Print Markdown, for a pull request.")
@click.option(
    "--since",
    metavar="WHEN",
    help="Print a digest of what has happened: 90m, 12h, 2d, 1w or an ISO time.",
)
@json_option
def status_command(
    check: bool, markdown: bool, since: str | None, as_json: bool
) -> None:
    """Show everything at a glance."""
    start = None if since is None else parse_since(since, clock.now())
    workspace = current_workspace()
    status = current_status(workspace)
    if start:
        digest = make_digest(workspace, status, start)
        _show_digest(digest, check=check, markdown=markdown, as_json=as_json)
    elif as_json:
        show_json(status)
    elif markdown:
        _show_markdown(status)
    else:
        show_status(status)
    if check:
        status.require_checkable()
        exit_pass_or_fail(status.passes_check)


@click.command()
@click.argument("item_id", metavar="ID")
@click.option("--note", required=True, help="Why it can be left.")
def dismiss(item_id: str, note: str) -> None:
    """Take an item off "Needs you" until its evidence changes."""
    workspace = current_workspace()
    item = operations.find_item(current_status(workspace), item_id)
    operations.dismiss(workspace, current_actor(), item, note)
    inform(f"dismissed {item_id}")
