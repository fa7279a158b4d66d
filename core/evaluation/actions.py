"""`eval run`: read and compute everything first, and only then write."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base import clock
from ..base.errors import BadInput, Refused
from ..base.files.locks import hold
from ..base.files.records import FORMAT
from ..base.files.source import Source
from ..base.files.write import move, to_json, write_atomic, write_json
from ..base.progress import OnProgress
from ..base.values import Object
from ..config.evaluation import EvaluationSettings
from ..workspace.actor import Actor
from ..workspace.roots import Workspace
from . import layout, writeup
from .battery import ComputedBattery, compute
from .files import files_besides, input_hashes
from .models import TABLES, Battery, Provenance
from .predictions import read_predictions
from .read import write_lock
from .tabular import to_parquet


def _reachability_json(battery: Battery) -> str:
    rungs: dict[str, dict[str, Object]] = {}
    for record in battery.reachability:
        folds = rungs.setdefault(record.rung, {})
        seeds = folds.setdefault(f"fold-{record.fold}", {})
        fields = record.model_dump(exclude={"rung", "fold", "seed"})
        seeds[f"seed-{record.seed}"] = {"format": FORMAT, **fields}
    return to_json(rungs)


def _render_outputs(
    battery: Battery, provenance: Provenance, settings: EvaluationSettings
) -> dict[str, str | bytes]:
    """The content of each file of results, by its path in the workspace."""
    outputs: dict[str, str | bytes] = {}
    for name, (file, model) in TABLES.items():
        outputs[file] = to_parquet(model, getattr(battery, name))
    outputs[layout.REACHABILITY] = _reachability_json(battery)
    outputs[layout.WRITEUP] = writeup.render(
        battery, provenance, settings.headline_pairs
    )
    return outputs


def _set_aside_foreign(root: Path, files: Iterable[str]) -> str | None:
    """Move another tool's results out of the way, and return the folder, if any.

    They are kept because gatedeck could not make them again.
    """
    if (root / layout.RUN).exists():  # so the results are our own
        return None
    foreign = [file for file in files if (root / file).exists()]
    if not foreign:
        return None
    folder = f"{layout.SET_ASIDE}/{clock.compact(clock.now())}"
    for file in foreign:
        move(root / file, root / folder / file.removeprefix("evals/"))
    return folder


def _write_outputs(
    root: Path, outputs: Mapping[str, str | bytes], provenance: Provenance
) -> None:
    # The files cannot all be replaced at once. If this is killed in between, the
    # record is left saying that they are incomplete.
    write_json(root / layout.RUN, provenance)
    for file, content in outputs.items():
        write_atomic(root / file, content)
    write_json(root / layout.RUN, provenance.model_copy(update={"complete": True}))


def run_battery(
    workspace: Workspace,
    actor: Actor,
    overrides: Mapping[str, Any],
    progress: OnProgress,
) -> ComputedBattery:
    """Compute every record from the predictions, and replace the stored results.

    `overrides` takes the place of settings under `[evaluation]`.
    """
    actor.require_writable()
    settings = workspace.config().evaluation.model_copy(update=overrides)
    source = Source(workspace.root)
    # Hashed before they are read, so that an edit from here on shows as a change.
    inputs = input_hashes(source)
    test = read_predictions(source, layout.PREDICTIONS, progress)
    validation = read_predictions(source, layout.VALIDATION, progress)
    if not test.runs:
        raise BadInput(
            f"{layout.PREDICTIONS} has no Parquet, CSV or JSONL file; add some, or run "
            "gatedeck eval score"
        )

    computed = compute(test, validation, settings, progress)
    unread = files_besides(source, inputs)
    provenance = Provenance(
        complete=False,
        at=clock.now(),
        resamples=settings.resamples,
        seed=settings.seed,
        ood_slices=settings.ood_slices,
        inputs=inputs,
        notes=computed.notes,
        skipped=computed.skipped,
        scored_by=computed.scored_by,
        unread=unread,
    )
    outputs = _render_outputs(computed.battery, provenance, settings)

    workspace.hide_runs_from_git()
    with hold(write_lock(workspace), wait=False) as lock:
        if lock is None:
            raise Refused(
                "another `gatedeck eval run` is writing its results; try again"
            )
        set_aside = _set_aside_foreign(workspace.root, outputs)
        _write_outputs(workspace.root, outputs, provenance)
    computed = replace(computed, unread=unread)
    if set_aside is None:
        return computed
    note = f"the results that another tool had written were moved to {set_aside}"
    return replace(computed, notes=[*computed.notes, note])
