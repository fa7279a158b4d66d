"""Running a domain's oracle, and refusing to take a stale or broken last.json for a measurement."""

from collections.abc import Callable

from ...base.errors import BadInput, FileError
from ...base.files.read import read_object
from ...base.files.source import stamp_of
from ...base.process import CommandResult, fill, run_command
from ...workspace.actor import Actor
from ..readers.snapshots import Reading, parse_reading
from .contract import Contract

# Told the pid of a local command, or the id of a cluster run, so that a restart can end what a kill left.
Track = Callable[[int | str], None]


def _on_cluster(contract: Contract, command: list[str], track: Track) -> CommandResult:
    from ...runs import actions
    from ...runs.models import RunSpec

    workspace, domain = contract.workspace, contract.layout.domain
    spec = RunSpec(
        id=actions.new_id(f"oracle {domain}"),
        title=f"oracle of {domain}",
        command=command,
        timeout_seconds=contract.settings.oracle_timeout_seconds,
        backend=contract.config.runs.oracles,
        normal_exits=[0, 1],
    )
    track(spec.id)
    run = actions.wait(workspace, actions.start(workspace, spec).id)
    return CommandResult(
        run.exit.exit_code if run.exit and run.state == "done" else None,
        f"run {run.id} {run.state}",
    )


def measure(contract: Contract, actor: Actor, track: Track = lambda _: None) -> Reading:
    settings, last, domain = (
        contract.settings,
        contract.layout.last,
        contract.layout.domain,
    )
    if settings.oracle is None:
        raise BadInput(
            f"{domain} has no oracle; set oracle = [...] under [loops.{domain}] in gatedeck.toml, and commit it"
        )
    actor.require_writable()
    command, earlier = (
        fill(settings.oracle, {"domain": domain, "last": str(last)}),
        stamp_of(last),
    )
    if contract.config.runs.oracles == "local":
        outcome = run_command(
            command,
            contract.workspace.root,
            settings.oracle_timeout_seconds,
            on_start=track,
        )
    else:
        outcome = _on_cluster(contract, command, track)
    if outcome.exit_code not in (
        0,
        1,
    ):  # 1 is an oracle's way to say that some items failed
        return Reading(None, f"the oracle {outcome.summary}")
    if stamp_of(last) in (None, earlier):
        return Reading(
            None,
            f"the oracle did not rewrite last.json{f' and {outcome.summary}' if outcome.exit_code else ''}",
        )
    try:
        reading = parse_reading(read_object(last), contract.baseline, settings)
    except FileError as error:
        return Reading(None, f"last.json {error.message}")
    return (
        Reading(None, f"last.json is no measurement: {reading.misfire}")
        if reading.misfire
        else reading
    )
