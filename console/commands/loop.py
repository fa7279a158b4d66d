"""`gatedeck loop`."""

from pathlib import Path

import click

from ...core.base.process import command_line
from ...core.base.text import count, number
from ...core.loops.confirm.models import REFUTING_VERDICTS
from ...core.loops.models import HIGHER, LOWER
from ...core.loops.summary import candidate_text, cost_text
from ...core.operations import gains, loops, steps
from ..confirmation import show_confirmation
from ..invocation import (
    FINITE,
    current_actor,
    current_workspace,
    exit_pass_or_fail,
    json_option,
)
from ..output import inform, show, show_json, show_table

_domain = click.argument("domain", metavar="LOOP")
_domain_or_all = click.argument("domain", metavar="[LOOP]", required=False)
_all = click.option(
    "--all", "everything", is_flag=True, help="Every loop in the workspace."
)


def _chosen_domain(domain: str | None, everything: bool) -> str | None:
    """The domain that was named, or None for every one."""
    if bool(domain) == everything:
        raise click.UsageError("name a LOOP, or give --all")
    return domain


@click.group()
def loop() -> None:
    """Run an optimising loop, or serve one that another tool drives."""


@loop.command()
@_domain
@click.option(
    "--max-cycles",
    type=click.IntRange(min=1),
    help="Default: max_cycles in the config; or 10, and 100 for a search.",
)
@click.option(
    "--fresh",
    is_flag=True,
    help="Start a search from HEAD, and not where an unmerged one stopped.",
)
@json_option
def run(domain: str, max_cycles: int | None, fresh: bool, as_json: bool) -> None:
    """Propose, measure, gate and commit until a rule ends it. Exit 1 if it halted."""
    result = loops.run_loop(
        current_workspace(), current_actor(), domain, max_cycles, inform, fresh=fresh
    )
    summary = result.summary if isinstance(result, loops.SearchOutcome) else result
    if as_json:
        show_json(result)
    else:
        before = number(summary.metric_before, 6)
        after = number(summary.metric_after, 6)
        kept = f"{summary.commits} of {count(summary.cycles_ran, 'edit')} kept"
        show(f"{summary.exit_status}: {summary.reason}")
        show(f"{kept} on {summary.branch}, {before} → {after}")
        if isinstance(result, loops.SearchOutcome):
            _show_end_of_search(result)
    exit_pass_or_fail(summary.ended_well)


def _show_end_of_search(outcome: loops.SearchOutcome) -> None:
    summary = outcome.summary
    if summary.usd is not None:
        show(cost_text(summary.usd, summary.tries_of_unknown_cost))
    if outcome.confirmation:
        show_confirmation(outcome.confirmation)
    elif summary.commits:
        confirm = command_line(["confirm", summary.domain])
        inform(f"the gain is a claim until it is measured again: {confirm}")
    verdict = outcome.confirmation.verdict if outcome.confirmation else None
    if summary.commits and verdict not in REFUTING_VERDICTS:
        inform(f"to take the edits: {command_line(['loop', 'merge', summary.domain])}")


@loop.command()
@_domain
@click.option("--description", required=True, help="The edit, in a few words.")
@click.option("--new", is_flag=True, help="Begin a new run, with a new loop id.")
@json_option
def step(domain: str, description: str, new: bool, as_json: bool) -> None:
    """Measure and gate your edit, commit or stash it, record it, and decide.

    Exit 0 if it was kept, 1 if not. With no edit, a run's first step measures the code
    as it is.
    """
    outcome = steps.take_step(
        current_workspace(),
        current_actor(),
        domain,
        description,
        new_run=new,
        inform=inform,
    )
    if as_json:
        show_json(outcome)
    else:
        decision = outcome.brief.decision
        show(outcome.summary)
        show(f"{decision.word}: {decision.reason}")
        show(f"\n{outcome.brief.text}")
    exit_pass_or_fail(outcome.kept)


@loop.command()
@_domain
@json_option
def brief(domain: str, as_json: bool) -> None:
    """Print what an agent should know before its next step."""
    result = steps.brief(current_workspace(), domain)
    if as_json:
        show_json(result)
    else:
        show(result.text)


@loop.command()
@_domain
@click.argument("text", default="")
@click.option("--clear", is_flag=True, help="Take back all earlier notes.")
def note(domain: str, text: str, clear: bool) -> None:
    """Tell the proposer something, from its next edit on."""
    loops.add_note(current_workspace(), current_actor(), domain, text, clears=clear)
    inform("the proposer gets it with its next brief" if text else "notes cleared")


@loop.command()
@_domain
@json_option
def merge(domain: str, as_json: bool) -> None:
    """Merge the loop's branch into yours. Exit 1 if that would disturb your work."""
    merged = gains.merge(current_workspace(), current_actor(), domain)
    if as_json:
        show_json(merged)
    elif merged.commits:
        commits = count(merged.commits, "commit")
        show(f"merged {commits} from {merged.branch} into {merged.into}")
    else:
        show(f"{merged.branch} is merged already")
    if merged.commits and merged.verdict != "confirmed":
        inform(f"its gain is {merged.verdict or 'untested'}")


@loop.command()
@_domain
@click.option("--before", type=FINITE, help="The metric before the edit.")
@click.option("--after", type=FINITE, help="The metric after the edit.")
@click.option(
    "--status",
    type=click.Choice(["ok", "couldnt_run", "error"]),
    default="ok",
    help="How the measurement ended.",
)
@click.option(
    "--kept/--rejected",
    default=True,
    help="Whether the edit passed the gate and stayed.",
)
@click.option("--loop-id", help="Default: the latest run's.")
@click.option("--new", is_flag=True, help="Begin a new run, with a new loop id.")
@click.option("--iteration", type=click.IntRange(min=0), help="Default: the next.")
@click.option("--worst-item", default="")
@click.option("--artifact", default="", help="What was edited.")
@click.option("--commit", default="")
@json_option
def record(
    domain: str,
    before: float | None,
    after: float | None,
    status: str,
    kept: bool,
    loop_id: str | None,
    new: bool,
    iteration: int | None,
    worst_item: str,
    artifact: str,
    commit: str,
    as_json: bool,
) -> None:
    """Append a cycle to the ledger. Its verdict is computed, not given."""
    row = loops.record(
        current_workspace(),
        current_actor(),
        domain,
        loop_id=loop_id,
        new_run=new,
        iteration=iteration,
        status=status,
        before=before,
        after=after,
        passed=kept,
        worst_item=worst_item,
        artifact=artifact,
        commit=commit,
    )
    if as_json:
        show_json(row)
    else:
        show(f"{row.loop_id} cycle {row.iteration}: {row.verdict}")


@loop.command()
@_domain
@click.option("--loop-id", help="Default: the latest run.")
@click.option(
    "--window",
    type=click.IntRange(min=1),
    help="How many small changes make a plateau; or a search's patience.",
)
@click.option(
    "--ledger",
    type=click.Path(path_type=Path),
    help="Read this file instead, and raise no signal.",
)
@json_option
def decide(
    domain: str,
    loop_id: str | None,
    window: int | None,
    ledger: Path | None,
    as_json: bool,
) -> None:
    """Print continue, stop-plateau, halt-oscillating or halt-misfire."""
    decision = loops.decide(
        current_workspace(), current_actor(), domain, loop_id, window, ledger
    )
    if as_json:
        show_json(decision)
    else:
        show(decision.decision)
        inform(f"{decision.loop_id}: {decision.reason}")


@loop.command()
@_domain_or_all
@_all
@click.option("--reason", default="no reason given")
def halt(domain: str | None, everything: bool, reason: str) -> None:
    """Stop a loop before its next cycle, and keep it from starting."""
    workspace = current_workspace()
    domain = _chosen_domain(domain, everything)
    marker_path = loops.halt(workspace, current_actor(), domain, reason)
    inform(f"halted by {workspace.relative(marker_path)}")


@loop.command()
@_domain_or_all
@_all
@click.option("--reason", default="")
def resume(domain: str | None, everything: bool, reason: str) -> None:
    """Lift a halt. Exit 1 if another still applies."""
    workspace = current_workspace()
    domain = _chosen_domain(domain, everything)
    remaining = loops.resume(workspace, current_actor(), domain, reason)
    for marker in remaining:
        inform(f"still halted by {workspace.relative(marker.path)}: {marker.reason}")
    if not remaining:
        inform(
            "no halt applies here now. `loop run` starts a new run, "
            "and so does `loop record --new` for another tool's loop"
        )
    exit_pass_or_fail(not remaining)


@loop.command()
@_domain
@click.option(
    "--force",
    is_flag=True,
    help="Also break a lock that looks live, and abandon an interrupted run.",
)
def unlock(domain: str, force: bool) -> None:
    """Remove a stale lock."""
    removed = loops.unlock(current_workspace(), current_actor(), domain, force=force)
    inform("unlocked" if removed else "there was no lock")


@loop.command()
@_domain
@click.argument("column", required=False)
@click.option("--lower", is_flag=True, help="Lower is better.")
@click.option("--higher", is_flag=True, help="Higher is better.")
@click.option("--status-column", help="The column that says which tries were kept.")
@json_option
def metric(
    domain: str,
    column: str | None,
    lower: bool,
    higher: bool,
    status_column: str | None,
    as_json: bool,
) -> None:
    """List what could be a loop's metric, or write COLUMN to gatedeck.toml."""
    if lower and higher:
        raise click.UsageError("give --lower or --higher, not both")
    workspace = current_workspace()
    if column is None:
        if lower or higher or status_column:
            raise click.UsageError("name the metric's COLUMN too")
        candidates = loops.metric_candidates(workspace, domain)
        if as_json:
            show_json(candidates)
        else:
            rows = [(each.column, candidate_text(each)) for each in candidates.items]
            show_table(("Column", "Fit"), rows)
        return
    polarity = None
    if lower or higher:
        polarity = LOWER if lower else HIGHER
    chosen = loops.choose_metric(
        workspace, current_actor(), domain, column, polarity, status_column
    )
    if as_json:
        show_json(chosen)
    else:
        inform(f"gatedeck.toml: {domain} is {chosen.metric}, {chosen.polarity}")
