"""`gatedeck status` and `gatedeck dismiss`."""

from collections.abc import Sequence

import click

from ...core.base.errors import BadInput
from ...core.base.text import markdown_table, markdown_text
from ...core.loops.layout import LEDGER_SUFFIX, QUALITY
from ...core.operations.recent import last_day
from ...core.operations.status import Status, collect
from ...core.workspace import attention
from ...core.workspace.roots import Workspace
from ..invocation import current_workspace, finish, json_option
from ..output import cell_text, inform, show, show_json, show_table

_LARGE_LEDGER = 16 * 2**20
StatusSection = tuple[str, Sequence[str], Sequence[Sequence[object]]]


def current_status(workspace: Workspace) -> Status:
    ledgers = (workspace.root / QUALITY / "loops").glob(f"*{LEDGER_SUFFIX}")
    if any(path.is_file() and path.stat().st_size > _LARGE_LEDGER for path in ledgers):
        from ...store.index import Index

        return Index(workspace).load()
    return collect(workspace)


def _sections(status: Status) -> list[StatusSection]:
    loops = [
        (
            loop.domain.name,
            ", ".join(loop.words),
            loop.last_measured and loop.last_measured.value,
            loop.last_measured and loop.last_measured.date,
            loop.domain.baseline_value,
            loop.best,
            (loop.domain.polarity or "unknown").partition("-")[0],
            loop.measurements,
            loop.domain.ledger.cycles,
        )
        for loop in status.loops
    ]
    claims = [
        (c.id, c.state, c.reported and c.reported.value, c.assessment.headline)
        for c in status.tree.claims
    ]
    signals = status.signal_counts()
    notes = [
        *filter(None, [status.evaluation.warning]),
        *(
            f"{loop.domain.name}: {note}"
            for loop in status.loops
            for note in loop.domain.notes
        ),
        *(
            [
                f"{signals['expired']} unacknowledged signals are past their time to live."
            ]
            if signals["expired"]
            else []
        ),
    ]
    sections: list[StatusSection] = [
        (
            "Needs you",
            ("What", "Title", "Id"),
            [(item.label, item.title, item.id) for item in status.attention],
        ),
        ("Last day", (), [(news,) for news in last_day(status)]),
        (
            "Loops",
            (
                "Domain",
                "Health",
                "Last",
                "Measured",
                "Baseline",
                "Best",
                "Better",
                "Measurements",
                "Cycles",
            ),
            loops,
        ),
        ("Claims", ("Claim", "Computed", "Reported", "Why"), claims),
        ("Evaluation", (), [(line,) for line in status.evaluation_lines()]),
        (
            "Goldens",
            ("Harness", "State", "Result"),
            [(h.name, h.check.state, h.check.headline) for h in status.harnesses],
        ),
        (
            "Live runs",
            ("Run", "State", "Title"),
            [(r.id, r.state, r.record.title) for r in status.runs if r.live],
        ),
        ("Notes", (), [(note,) for note in notes]),
        (
            "Problems",
            ("Where", "What"),
            [(problem.place, problem.message) for problem in status.problems],
        ),
    ]
    return [section for section in sections if section[2]]


def show_status(status: Status) -> None:
    if not status.attention:
        show("Nothing needs you.\n")
    for title, header, rows in _sections(status):
        show(title)
        show_table(header, rows, indent="  ")
        show("")
    if not _sections(status):
        show(
            "Nothing was found in state/, verify/, evals/ or results.tsv. Try: gatedeck demo"
        )


def _show_markdown(status: Status) -> None:
    show(
        f"## gatedeck: {'no' if status.passes_check else 'found a'} disagreement or regression"
    )
    for title, header, rows in _sections(status):
        cells = [[cell_text(cell) for cell in row] for row in rows]
        body = (
            markdown_table(header, cells)
            if header
            else "\n".join(f"- {markdown_text(row[0])}" for row in cells)
        )
        show(f"\n### {title}\n\n{body}")


@click.command()
@click.option("--check", is_flag=True, help="Exit 1 on a disagreement or regression.")
@click.option("--markdown", is_flag=True, help="Print Markdown, for a pull request.")
@json_option
def status(check: bool, markdown: bool, as_json: bool) -> None:
    """Show everything at a glance."""
    found = current_status(current_workspace())
    if as_json:
        show_json(found.as_json() | {"last_day": last_day(found)})
    elif markdown:
        _show_markdown(found)
    else:
        show_status(found)
    finish(found.passes_check or not check)


@click.command()
@click.argument("item_id", metavar="ID")
@click.option("--note", required=True, help="Why it can be left.")
def dismiss(item_id: str, note: str) -> None:
    """Take an item off "Needs you" until its evidence changes."""
    workspace = current_workspace()
    item = next(
        (item for item in current_status(workspace).attention if item.id == item_id),
        None,
    )
    if item is None:
        raise BadInput(
            f"nothing called {item_id} needs you; `gatedeck status` lists the ids"
        )
    attention.dismiss(workspace, item, note)
    inform(f"dismissed {item_id}")
