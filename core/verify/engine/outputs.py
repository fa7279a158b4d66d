"""Bringing a run's results into its result.json, from wherever the script put them.

`prepare` notes what is at that place before the launch, and `collect` reads what is new
there afterwards. The note is a file, since the engine may be another process by then.
"""

import glob
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import FileError
from ...base.files.read import read_end, read_json
from ...base.files.records import Record, read_record
from ...base.files.write import move, remove, write_json, writing
from ...base.values import as_number, leaves
from ...runs.models import Run
from ...runs.results.content import DATA_SUFFIXES, printed_content, read_content
from ...runs.results.reader import STDOUT, EarlierFiles, ResultReader
from ..criteria.rules import outcome_or_none
from ..layout import RESULT_FILE
from . import main_results
from .variant_jobs import VariantTask
from .verification import Verification

_NOTE_FILE = ".output.json"
# Where results are looked for if `read` is not set, and there is none at {result}.
_ANYWHERE_IN_DIR = "{dir}/**/*"
_SEARCHED_LOG_BYTES = 4 * 2**20
_MOST_FILES_READ = 20


class _OutputNote(Record):
    """.output.json: what was there before a run, and later how its reading went."""

    run_id: str
    earlier: EarlierFiles | None = None
    # None until the results have been collected. Empty if that went well.
    fault: str | None = None


class _NoResult(Exception):
    """A run left no usable result. It completes the sentence "the run …"."""


@dataclass(frozen=True)
class _Output:
    """One file that a run wrote, and what it reports."""

    path: Path
    content: object


def _place(verification: Verification, task: VariantTask) -> str:
    """Where the task's results will be: "stdout", or a glob from the workspace."""
    folder = glob.escape(verification.workspace.relative(task.folder))
    return task.fill([task.job.record.read or _ANYWHERE_IN_DIR], folder)[0]


def shared_place(verification: Verification, task: VariantTask) -> str:
    """The place of a task's results if others may write there too, or else ""."""
    read = task.job.record.read
    if not read or read == STDOUT or read.startswith(("{dir}", "{result}")):
        return ""
    return os.path.normpath(verification.root / _place(verification, task))


def prepare(verification: Verification, task: VariantTask, run_id: str) -> None:
    """See that nothing from before can pass for the results of this run."""
    with writing(task.result):
        remove(task.result)
    earlier = ResultReader(verification.root, _place(verification, task)).earlier
    write_json(task.folder / _NOTE_FILE, _OutputNote(run_id=run_id, earlier=earlier))


def _main_file(verification: Verification, task: VariantTask) -> Path:
    """The claim's main results, which a run's own are likely to resemble."""
    return Path(verification.settings.claim(task.job.claim_id).results or "")


def _check_own_result(verification: Verification, task: VariantTask) -> None:
    """Check what the script wrote to `{result}`. A table there is made JSON."""
    if not task.result.exists():
        raise _NoResult("wrote no result to {result}")
    # The verification keeps what it reads, and reads only a job's own result again.
    is_the_jobs_own = task.result == task.job.folder / RESULT_FILE
    read = verification.read_result if is_the_jobs_own else read_json
    try:
        content = read(task.result)
    except FileError as error:
        suffix = _main_file(verification, task).suffix
        if suffix.lower() == ".json" or suffix.lower() not in DATA_SUFFIXES:
            raise _NoResult(f"{RESULT_FILE} {error.message}") from error
        # It has the format of the main results, whatever its name says.
        table = task.result.with_suffix(suffix)
        move(task.result, table)
        _store(task, _Output(table, read_content(table, verification.result_names())))
        return
    if not content:
        raise _NoResult(f"wrote an empty {RESULT_FILE}")


def _store(task: VariantTask, output: _Output) -> None:
    if all(as_number(value) is None for _path, value in leaves(output.content)):
        raise _NoResult(f"gave no number in {output.path.name}")
    write_json(task.result, output.content)


def _readable_outputs(
    verification: Verification, reader: ResultReader, paths: Sequence[Path]
) -> list[_Output]:
    """Those that can be read. If the first cannot, its error is raised."""
    names = verification.result_names()
    outputs: list[_Output] = []
    for path in paths[:_MOST_FILES_READ]:
        try:
            content = read_content(path, names, reader.earlier_text(path))
        except FileError:
            if path == paths[0]:
                raise
            continue
        outputs.append(_Output(path, content))
    return outputs


def _best_output(
    verification: Verification, task: VariantTask, reader: ResultReader
) -> _Output:
    """The file with the run's results, of all that it wrote at its place."""
    read = task.job.record.read
    main_paths = main_results.paths(verification)
    paths = [path for path in reader.written_files() if path.is_file()]
    paths = [path for path in paths if Path(os.path.normpath(path)) not in main_paths]
    if not read:
        paths = [path for path in paths if path.suffix.lower() in DATA_SUFFIXES]
    if not paths:
        if read:
            raise _NoResult(f"did not write {read}")
        raise _NoResult(
            "wrote no result to {result} or {dir}; "
            "if it goes to stdout or elsewhere, set `read` under [verify]"
        )
    main_name = _main_file(verification, task).name
    paths = [path for path in paths if path.name == main_name] or paths

    outputs = _readable_outputs(verification, reader, paths)
    criterion = verification.criterion(task.job.claim_id)
    fitting = [each for each in outputs if outcome_or_none(criterion, each.content)]
    outputs = fitting or outputs
    if len(outputs) > 1 and not read:
        names = " and ".join(
            str(each.path.relative_to(task.folder)) for each in outputs
        )
        raise _NoResult(f'wrote {names}; name one, as in read = "{{dir}}/NAME"')
    return outputs[0]


def _read_results(
    verification: Verification, task: VariantTask, run: Run, note: _OutputNote | None
) -> None:
    read = task.job.record.read
    if note is None or (not read and task.result.exists()):
        _check_own_result(verification, task)
    elif read == STDOUT:
        output = read_end(run.log, _SEARCHED_LOG_BYTES)
        content = printed_content(output, verification.result_names())
        _store(task, _Output(Path("its output"), content))
    else:
        place = _place(verification, task)
        reader = ResultReader(verification.root, place, note.earlier)
        _store(task, _best_output(verification, task, reader))


def _fault_in_reading(
    verification: Verification, task: VariantTask, run: Run, note: _OutputNote | None
) -> str:
    try:
        _read_results(verification, task, run, note)
    except _NoResult as lack:
        return str(lack)
    except FileError as error:
        if error.path == task.result:
            raise  # it is gatedeck that could not write, and a resume may
        return str(error).removeprefix(f"{verification.root}/")
    return ""


def collect(verification: Verification, task: VariantTask, run: Run) -> str:
    """Give an ended run its result.json. Returns why it has none, or else "".

    It reads once only, since a later run may write to the same place.
    """
    if run.state != "done":
        if run.exit and run.exit.reason:
            return f"{run.state} ({run.exit.reason})"
        return run.state
    path = task.folder / _NOTE_FILE
    note = read_record(_OutputNote, path)
    if note is None or note.run_id != run.id:
        # An older release launched it, or a later attempt has taken its place.
        return _fault_in_reading(verification, task, run, None)
    if note.fault is not None:
        return note.fault
    fault = _fault_in_reading(verification, task, run, note)
    write_json(path, _OutputNote(run_id=run.id, fault=fault))
    return fault
