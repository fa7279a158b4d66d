"""Some workers, and the promise that nothing which they start outlives them."""

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ...base.cancelling import cancelled_by
from ...base.errors import GatedeckError
from ...base.family import Family, marking_children, new_mark
from ...base.files.lines import ignore_error, read_rows
from ...base.files.records import FORMAT
from ...base.files.write import append_lines, append_rows, remove
from ...base.text import printable
from ...base.values import as_text
from ...runs import actions as runs
from ...runs.gpu_slots import divide_gpus
from ...workspace.roots import Workspace
from ..gate.contract import Contract
from ..gate.oracle_call import OracleCall
from ..layout import WORKTREES
from .links import checked_links
from .worktree import Worktree

# Has the mark of the pool's processes, and the id of each of its runs on a cluster.
_CHILDREN_FILE = "children.jsonl"


def add_heading(log: Path, heading: str) -> None:
    """Say in a log what the output that follows is of."""
    append_lines(log, f"── {printable(heading)}\n")


@dataclass(frozen=True)
class Worker:
    """A worktree and its share of the GPUs."""

    # From 1.
    number: int
    worktree: Worktree
    gpus: Sequence[str]
    children_file: Path

    def environment(self) -> dict[str, str]:
        env = {**self.worktree.environment(), "GATEDECK_WORKER": str(self.number)}
        if self.gpus:
            env["CUDA_VISIBLE_DEVICES"] = ",".join(self.gpus)
        return env

    def oracle_call(self, seed: int, log: Path, may_print: bool = False) -> OracleCall:
        return OracleCall(
            seed=seed,
            env=self.environment(),
            log=log,
            on_start=self._remember,
            in_worktree=True,
            may_print=may_print,
        )

    def _remember(self, pid_or_run_id: int | str) -> None:
        # A process is found again by the pool's mark.
        if isinstance(pid_or_run_id, str):
            append_rows(self.children_file, {"format": FORMAT, "run": pid_or_run_id})


def end_children(workspace: Workspace, folder: Path) -> None:
    """End all that a pool with this folder has started, here or on a cluster."""
    path = folder / _CHILDREN_FILE
    for _line, row in read_rows(path, ignore_error):
        if row.get("mark"):
            Family(as_text(row["mark"])).end()
            continue
        # `stop` refuses a run that has ended already.
        with suppress(GatedeckError):
            runs.stop(workspace, as_text(row.get("run")))
            runs.wait(workspace, as_text(row.get("run")))
    remove(path)


class WorkerPool:
    """Runs a function in a thread for each worker."""

    def __init__(self, workers: Sequence[Worker], mark: str) -> None:
        self.workers = workers
        self._mark = mark

    def run(self, work: Callable[[Worker], None]) -> None:
        """Return once all have ended. An error in one, or Ctrl-C, ends the others."""
        cancellation = threading.Event()

        def in_thread(worker: Worker) -> None:
            with cancelled_by(cancellation), marking_children(self._mark):
                work(worker)

        with ThreadPoolExecutor(len(self.workers)) as threads:
            try:
                futures = [threads.submit(in_thread, each) for each in self.workers]
                ended, _still_running = wait(futures, return_when=FIRST_EXCEPTION)
                for future in ended:
                    future.result()
            finally:
                cancellation.set()


def gpu_slots(rules: Contract, wanted: int) -> list[list[str]]:
    """The GPUs of each worker. There are fewer workers if the GPUs do not go round."""
    is_local = rules.config.runs.oracles == "local"
    return divide_gpus(rules.settings.gpu_ids if is_local else (), wanted)


@contextmanager
def worker_pool(
    rules: Contract, folder: Path, name: str, size: int, commit: str
) -> Generator[WorkerPool]:
    """Make up to `size` workers. Their worktrees are empty until they `show` a commit.

    The caller must have `folder` and `name` to itself. Both are how the next pool
    finds what this one leaves, if it is killed.
    """
    workspace = rules.workspace
    end_children(workspace, folder)
    links = checked_links(rules)
    children_file = folder / _CHILDREN_FILE
    workers = [
        Worker(number, Worktree(rules, f"{name}-{number}", links), gpus, children_file)
        for number, gpus in enumerate(gpu_slots(rules, size), 1)
    ]
    remove_worktrees(rules, name)
    mark = new_mark()
    append_rows(children_file, {"format": FORMAT, "mark": mark})
    try:
        for worker in workers:
            worker.worktree.create(commit)
        with marking_children(mark):
            yield WorkerPool(workers, mark)
    finally:
        end_children(workspace, folder)
        remove_worktrees(rules, name)


def remove_worktrees(rules: Contract, name: str) -> None:
    """Remove the worktrees of the pools called `name`, however many there were."""
    folder = rules.workspace.root / WORKTREES / rules.domain
    for path in list(folder.glob(f"{name}-*")):
        Worktree(rules, path.name, links=()).remove()
