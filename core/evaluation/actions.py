"""`eval run`: read and compute everything first, and only then write."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..base import clock
from ..base.errors import BadInput, Refused
from ..base.files.locks import hold
from ..base.files.records import FORMAT
from ..base.files.source import Source
from ..base.files.write import move, to_json, write_atomic, write_json
from ..base.progress import OnProgress
from ..base.values import Object
from ..workspace.actor import Actor
from ..workspace.roots import Workspace
from . import layout, writeup
from .battery import Computed, compute
from .models import TABLES, Battery, Provenance
from .predictions import Predictions, read_predictions
from .read import input_hashes, write_lock
from .tabular import to_parquet


def _reachability_json(battery: Battery) -> str:
    nested: dict[str, dict[str, Object]] = {}
    for audit in battery.reachability:
        fields = {
            "format": FORMAT,
            **audit.model_dump(exclude={"rung", "fold", "seed"}),
        }
        nested.setdefault(audit.rung, {}).setdefault(f"fold-{audit.fold}", {})[
            f"seed-{audit.seed}"
        ] = fields
    return to_json(nested)


def _set_aside_foreign(workspace: Workspace, names: list[str]) -> list[str]:
    """Another tool's results cannot be made again from here, so they are kept."""
    root, folder = workspace.root, f"{layout.SET_ASIDE}/{clock.compact(clock.now())}"
    foreign = (
        []
        if (root / layout.RUN).exists()
        else [name for name in names if (root / name).exists()]
    )
    for name in foreign:
        move(root / name, root / folder / name.removeprefix("evals/"))
    return (
        [f"the results that another tool had written were moved to {folder}"]
        if foreign
        else []
    )


def _read(source: Source, folder: str, progress: OnProgress) -> Predictions:
    found = read_predictions(
        source,
        folder,
        lambda done, total: progress(f"Reading {folder}", (done + 1) / total),
    )
    source.raise_first_problem()
    return found


def run_battery(
    workspace: Workspace,
    actor: Actor,
    overrides: Mapping[str, Any],
    progress: OnProgress,
) -> Computed:
    actor.require_writable()
    settings, source = (
        workspace.config().evaluation.model_copy(update=overrides),
        Source(workspace.root),
    )
    inputs = input_hashes(source)
    test, val = (
        _read(source, layout.PREDICTIONS, progress),
        _read(source, layout.VALIDATION, progress),
    )
    if not test.runs:
        raise BadInput(
            f"{layout.PREDICTIONS} has no Parquet, CSV or JSONL file; add some, or run gatedeck eval score"
        )
    found = compute(test, val, settings, progress)
    run = Provenance(
        complete=False,
        at=clock.now(),
        resamples=settings.resamples,
        seed=settings.seed,
        ood_slices=settings.ood_slices,
        inputs=inputs,
        notes=found.notes,
        skipped=found.skipped,
    )
    outputs: dict[str, str | bytes] = {
        **{
            path: to_parquet(model, getattr(found.battery, name))
            for name, (path, model) in TABLES.items()
        },
        layout.REACHABILITY: _reachability_json(found.battery),
        layout.WRITEUP: writeup.render(found.battery, run, settings.headline_pairs),
    }
    workspace.hide_runs_from_git()
    with hold(write_lock(workspace), wait=False) as lock:
        if lock is None:
            raise Refused(
                "another `gatedeck eval run` is writing its results; try again"
            )
        moved = _set_aside_foreign(workspace, list(outputs))
        write_json(workspace.root / layout.RUN, run)
        for name, content in outputs.items():
            write_atomic(workspace.root / name, content)
        write_json(
            workspace.root / layout.RUN, run.model_copy(update={"complete": True})
        )
    return replace(found, notes=[*found.notes, *moved])
