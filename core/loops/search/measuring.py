"""A search's runs of the oracle: on an edit, on the start, and on the best."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from ...base.files.read import read_bytes, read_object
from ...base.files.write import write_atomic
from ...base.text import short_id
from ...workspace.actor import Actor
from ...workspace.journal import PrivateJournal
from ..gate.candidate import Candidate
from ..gate.edit import Edit
from ..gate.globs import first_match
from ..gate.oracle import OracleRun, measure
from ..gate.oracle_call import require_oracle, run_and_read
from ..gate.survey import take_candidate
from ..pins import pins_path
from ..readers.snapshots import OracleReading
from ..runner.readiness import short_list
from ..workers.measured import TreeMeasurement
from ..workers.pool import Worker, WorkerPool, add_heading
from .board import SearchBoard
from .journal import try_log

# Pins take a line for each file of a data set.
_MOST_PIN_BYTES = 2**32


def run_on_commit(worker: Worker, commit: str, seed: int, log: Path) -> OracleReading:
    """Run the oracle on a commit as it is."""
    worker.worktree.show(commit)
    contract = worker.worktree.contract_at(commit)
    add_heading(log, f"measuring {short_id(commit)} on seed {seed}")
    call = worker.oracle_call(seed, log)
    return run_and_read(contract, require_oracle(contract), contract.metric_names, call)


def measure_commit(
    board: SearchBoard, worker: Worker, commit: str, seed: int, log: Path
) -> TreeMeasurement:
    """The same, unless the search has measured that tree on that seed."""
    run = partial(run_on_commit, worker, commit, seed, log)
    return board.measured.measure_once(board.tree_of(commit), seed, run)


def check_best(board: SearchBoard, worker: Worker) -> str:
    """Measure the best again. Returns why that failed, or ""."""
    best = board.best.commit
    seed = board.rules.settings.seed
    log = try_log(board.rules.workspace, board.journal.progress.loop_id, 0)
    run = partial(run_on_commit, worker, best, seed, log)
    # Under a name of its own, so that the value by which it was kept still stands.
    return board.measured.measure(f"again {best}", seed, run).reading.misfire


def share_pins(board: SearchBoard, pool: WorkerPool) -> list[str]:
    """Hold every worktree's linked data to how it was when the search began.

    Returns the files that have changed since the last search, if that is not accepted.
    """
    start = board.journal.progress.start
    contracts = [worker.worktree.contract_at(start) for worker in pool.workers]
    paths = [
        pins_path(PrivateJournal.for_reading(each.workspace), each.domain)
        for each in contracts
    ]
    first_pins = board.journal.folder / "pins.jsonl"
    if not first_pins.exists():
        pool.workers[0].worktree.show(start)
        accepts = board.journal.progress.accepts_data
        report = take_candidate(
            contracts[0], pins="accept" if accepts else "compare"
        ).pins
        if report.changed and not accepts:
            return report.changed
        if report.changed:
            changed = short_list(report.changed)
            board.inform(f"protected {changed} changed since the last search")
        write_atomic(first_pins, read_bytes(paths[0], _MOST_PIN_BYTES))
    pins = read_bytes(first_pins, _MOST_PIN_BYTES)
    for path in paths:
        write_atomic(path, pins)
    return []


def measure_edit(
    board: SearchBoard, worker: Worker, actor: Actor, candidate: Candidate, log: Path
) -> OracleRun:
    """Measure what a worktree holds, so that the gate's checks can read the outputs."""
    seed = board.rules.settings.seed
    add_heading(log, f"measuring on seed {seed}")
    run = measure(candidate, actor, worker.oracle_call(seed, log))
    if board.rules.settings.partitions:
        # The worktree is cleaned before the edits that are to be compared with this.
        snapshots = Edit(run.afterwards, actor).measured_snapshots
        if snapshots:
            snapshot = read_object(snapshots[-1].path)
            board.journal.keep_snapshot(candidate.tree, snapshot)
    return run


def measure_start(board: SearchBoard, worker: Worker, actor: Actor) -> OracleReading:
    """Measure the commit that the search starts from, and learn what that writes."""
    progress = board.journal.progress
    seed = board.rules.settings.seed
    log = try_log(board.rules.workspace, progress.loop_id, 0)
    worker.worktree.show(progress.start)
    candidate = take_candidate(worker.worktree.contract_at(progress.start))

    def run() -> OracleReading:
        oracle_run = measure_edit(board, worker, actor, candidate, log)
        if oracle_run.changed:
            paths = short_list(oracle_run.changed)
            misfire = f"the oracle writes {paths}, which is protected; protect less"
            return replace(oracle_run.reading, value=None, misfire=misfire)
        # A source file that the oracle rewrites, as a formatter would, stays editable.
        scope = board.rules.baseline.allow_edit
        outputs = [
            path
            for path in oracle_run.afterwards.paths
            if not (path in candidate.entries and first_match(path, scope))
        ]
        board.journal.update(outputs=outputs)
        return oracle_run.reading

    return board.measured.measure_once(candidate.tree, seed, run).reading
