"""Finding the files outside git that the oracle needs in a worktree."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ...base.errors import Refused
from ...base.files.caches import is_cache
from ...base.files.locks import hold
from ...base.files.write import remove
from ...base.progress import Inform
from ...config.load import CONFIG_NAME
from ...workspace.journal import PrivateJournal
from ...workspace.roots import Workspace
from ..gate.bookkeeping import BOOKKEEPING_FOLDERS
from ..gate.contract import Contract
from ..layout import WORKTREES
from ..readers.snapshots import OracleReading
from ..runner.readiness import short_list
from ..search.measuring import run_on_commit
from ..search.starting import require_head
from ..workers.links import (
    is_within,
)
from ..workers.pool import worker_pool
from .documents import rules_for
from .models import SearchRequest

_OWN = (*BOOKKEEPING_FOLDERS, f"{WORKTREES}/", f"{CONFIG_NAME}/")
_PROGRAM_AND_SCRIPT = 2
_LINES_OF_A_CAUSE = 3

# Gets some paths, and says whether the worktrees may have links to them.
AskToLink = Callable[[list[str]], bool]


def lacking_paths(rules: Contract) -> list[str]:
    """What the checkout has and git does not. A folder stands for all that is in it."""
    listed = rules.git.run_for_names("ls-files", "-z", "--others", "--directory")
    paths = [path.rstrip("/") for path in listed]
    return [
        path
        for path in paths
        if not is_cache(path)
        and not f"{path}/".startswith(_OWN)
        and not path.endswith((".log", ".egg-info"))
    ]


def named_in(text: str, paths: Iterable[str]) -> list[str]:
    """Those of `paths` that a command or an error message names."""
    named: list[str] = []
    for path in paths:
        spellings = [re.escape(path), re.escape(PurePosixPath(path).name)]
        if path.endswith((".py", ".so")):
            # As in "No module named 'settings'".
            module = PurePosixPath(path).name.partition(".")[0]
            spellings.append(f"named '{re.escape(module)}'")
        if re.search(rf"(?<![\w.-])({'|'.join(spellings)})(?![\w-]|\.\w)", text):
            named.append(path)
    return named


def _measure(rules: Contract, head: str) -> tuple[OracleReading, list[str]]:
    """Run the oracle in a worktree at HEAD. Also gives the `folders` it left empty."""
    workspace = rules.workspace
    folder = PrivateJournal.for_writing(workspace).folder / "setups" / rules.domain
    log = workspace.private("tries", f"{rules.domain}-baseline.log")
    with hold(folder / "lock", wait=False) as lock:
        if lock is None:
            raise Refused(f"{rules.domain} is being set up already")
        remove(log)
        with worker_pool(rules, folder, "setup", 1, head) as pool:
            [worker] = pool.workers
            reading = run_on_commit(worker, head, rules.settings.seed, log)
            unused = [
                name
                for name in rules.settings.folders
                if not any((worker.worktree.folder / name).glob("*"))
            ]
            return reading, unused


def _with_what_it_missed(
    request: SearchRequest, root: Path, missed: list[str], consent: AskToLink
) -> SearchRequest:
    """Give the oracle an empty folder first, since it may only want to write there."""
    folders = [
        path
        for path in missed
        if (root / path).is_dir() and path not in request.folders
    ]
    if folders:
        return replace(request, folders=[*request.folders, *folders])
    if not consent(missed):
        return request
    folders = [path for path in request.folders if path not in missed]
    return replace(request, link=[*request.link, *missed], folders=folders)


def measure_with_all_it_needs(
    workspace: Workspace,
    domain: str,
    request: SearchRequest,
    inform: Inform,
    consent: AskToLink,
) -> tuple[OracleReading, SearchRequest]:
    """Measure, and add to the request whatever outside git the oracle fails for."""
    rules = rules_for(workspace, domain, request)
    head = require_head(rules)
    # A result that an earlier run has left is no input.
    lacking = [path for path in lacking_paths(rules) if not rules.is_result_file(path)]
    # A program has to be there before anything can run. An argument may be an output.
    commands = [request.oracle, request.propose or [], request.holdout or []]
    programs = [part for each in commands for part in each[:_PROGRAM_AND_SCRIPT]]
    named = [p for p in named_in(" ".join(programs), lacking) if p not in request.link]
    if named and consent(named):
        request = replace(request, link=[*request.link, *named])
    while True:
        inform(f"running {' '.join(request.oracle)} in a worktree…")
        reading, unused = _measure(rules_for(workspace, domain, request), head)
        missed: list[str] = []
        if not reading.ran_to_its_end:
            cause = "\n".join(reading.output.strip().splitlines()[-_LINES_OF_A_CAUSE:])
            missed = named_in(cause, [p for p in lacking if p not in request.link])
        # It wanted these folders and wrote nothing there, so it wants what they hold.
        missed = missed or [p for p in unused if not is_within(request.read, (p,))]
        if not missed:
            return reading, request
        inform(f"it misses {short_list(missed)}, which git does not have")
        widened = _with_what_it_missed(request, workspace.root, missed, consent)
        if widened == request:
            return reading, request
        request = widened
