"""Measuring the unedited code, and writing the baseline and the table."""

import re
import time

from ...base.errors import BadInput, Refused, Unchecked
from ...base.files.write import write_json
from ...base.git import GitError
from ...base.progress import Inform, ignore
from ...base.text import one_line
from ...config.edit import set_loop_settings
from ...config.load import CONFIG_NAME
from ...workspace.actor import Actor
from ...workspace.roots import Workspace, safe_name
from ..confirm.evaluator import named_files
from ..gate.contract import Contract
from ..gate.globs import first_match, matches, may_match_below
from ..layout import DomainLayout
from ..readers.snapshots import OracleReading
from ..runner.brief import read_goal
from ..runner.readiness import short_list
from ..search.starting import require_head, uncommitted_in_scope
from ..workers.links import (
    data_links,
    glob_of,
    is_within,
    shared_files_warning,
    written_through_links,
)
from .documents import baseline_for, rules_for, table_for
from .missing import AskToLink, lacking_paths, measure_with_all_it_needs
from .models import SearchRequest, SearchSetup


def _require_editable(rules: Contract, tracked: list[str]) -> None:
    editable = [
        path
        for path in tracked
        if first_match(path, rules.baseline.allow_edit)
        and not rules.protecting_glob(path)
    ]
    if not editable:
        raise BadInput(
            f"no committed file that is not protected matches --edit "
            f"{', '.join(rules.baseline.allow_edit)}; correct that, or commit the file"
        )


def _matches_nothing(
    rules: Contract, glob: str, tracked: list[str], untracked: list[str]
) -> bool:
    """Whether a glob covers no file of the checkout, as when it is misspelt."""
    if any(matches(path, glob) for path in (*tracked, *untracked)):
        return False
    # An untracked folder may be huge, so it is not searched.
    folders = [path for path in untracked if (rules.workspace.root / path).is_dir()]
    return not any(may_match_below(folder, [glob]) for folder in folders)


def _unmatched_glob_warning(rules: Contract, glob: str, baseline: str) -> str:
    cure = "correct it"
    if (rules.workspace.root / glob).is_dir():
        cure = f"write {glob}/ for the folder"
    return f"--protect {glob} matches no file; {cure} under `protected` in {baseline}"


def _protected(
    rules: Contract, request: SearchRequest, tracked: list[str], written: list[str]
) -> list[str]:
    """What was asked for, the scripts that measure, and the linked inputs."""
    scripts = [*named_files(request.oracle), *named_files(request.holdout or [])]
    protected = [
        path
        for path in scripts
        if path in tracked
        and not first_match(path, request.edit)
        and not rules.is_result_file(path)
    ]
    for link in data_links(rules):
        # A cache that the oracle writes to cannot be held to one content.
        if not any(is_within(path, (link,)) for path in written):
            protected.append(glob_of(rules, link))
    return list(dict.fromkeys([*request.protect, *protected]))


def _commit(rules: Contract, files: list[str]) -> None:
    """Commit these files and nothing else, whatever else is staged."""
    overrides = " ".join(f"[allow-protected: {path}]" for path in files)
    message = f"Set up a search of {rules.domain} {overrides}"
    try:
        rules.git.run("add", "--force", "--", *files)
        rules.git.run("commit", "--quiet", "--message", message, "--", *files)
    except GitError as error:
        raise Unchecked(
            f"the search is set up and can run, but committing it failed: {error}"
        ) from error


def _always_agree(_paths: list[str]) -> bool:
    return True


def set_up_search(
    workspace: Workspace,
    actor: Actor,
    request: SearchRequest,
    inform: Inform = ignore,
    consent: AskToLink = _always_agree,
) -> SearchSetup:
    """Measure HEAD, and write a baseline and a table. If it cannot, write neither.

    `consent` is asked before anything is linked.
    """
    actor.require_ready(workspace)
    domain = safe_name(re.sub(r"[^\w-]+", "_", request.name).strip("_"), "loop name")
    layout = DomainLayout(workspace.root, domain)
    if layout.baseline.exists():
        raise Refused(
            f"{domain} is set up already; change it in {CONFIG_NAME} and "
            f"{workspace.relative(layout.baseline)}, or remove that file to start again"
        )
    rules = rules_for(workspace, domain, request)
    require_head(rules)
    read_goal(rules)
    tracked = rules.git.run_for_names("ls-tree", "-r", "-z", "--name-only", "HEAD")
    _require_editable(rules, tracked)
    unseen = uncommitted_in_scope(rules)
    if unseen:
        inform(f"this measures HEAD, without your changes to {short_list(unseen)}")

    began_ns = time.time_ns()
    reading, request = measure_with_all_it_needs(
        workspace, domain, request, inform, consent
    )
    rules = rules_for(workspace, domain, request)
    provided = list(request.link)
    if reading.value is not None:
        provided += request.folders
    untracked = lacking_paths(rules)
    not_linked = [path for path in untracked if path not in provided]
    if reading.value is None:
        raise _unmeasured(reading, not_linked)

    written = written_through_links(rules, began_ns)
    if written:
        inform(shared_files_warning(written))
    protected = _protected(rules, request, tracked, written)
    table = table_for(workspace, domain, request)
    set_loop_settings(workspace.root, domain, table)
    write_json(layout.baseline, baseline_for(request, protected, reading.value))
    baseline = workspace.relative(layout.baseline)
    files = [CONFIG_NAME, baseline]
    for glob in request.protect:
        # It is not refused, since it may be meant to keep a file from being added.
        if _matches_nothing(rules, glob, tracked, untracked):
            inform(_unmatched_glob_warning(rules, glob, baseline))
    if request.commit:
        _commit(rules, files)
    return SearchSetup(
        domain=domain,
        metric=request.name,
        value=reading.value,
        numbers=reading.numbers,
        settings=table,
        protected=protected,
        files=files,
        is_committed=request.commit,
        not_linked=not_linked,
    )


def _unmeasured(reading: OracleReading, not_linked: list[str]) -> Unchecked:
    if reading.ran_to_its_end:
        cure = "give --loop the name of the number to improve, or --read its file"
    elif not_linked:
        cure = f"a worktree lacks {short_list(not_linked)}; --link PATH adds one"
    else:
        cure = "it must run from a clean checkout of HEAD"
    return Unchecked(f"{one_line(reading.misfire)}. Nothing was set up: {cure}")
