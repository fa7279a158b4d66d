"""Setting a search up: measuring the unedited code, and writing its two files."""

import re
import time
from dataclasses import dataclass, field

from ...base.errors import BadInput, Refused, Unchecked
from ...base.files.caches import is_tool_folder
from ...base.files.locks import hold
from ...base.files.records import FORMAT
from ...base.files.source import modified_ns_of
from ...base.files.write import remove, write_json
from ...base.git import GitError
from ...base.progress import Inform, ignore
from ...base.text import one_line
from ...base.values import Object, jsonable
from ...config.edit import set_loop_settings, with_loop_settings
from ...config.load import CONFIG_NAME, parse_config
from ...config.loops import AgentName, Polarity
from ...llm.agents import PRESETS
from ...workspace.actor import Actor
from ...workspace.journal import PrivateJournal
from ...workspace.roots import Workspace, safe_name
from ..confirm.evaluator import named_files
from ..gate.contract import Contract, operators_contract
from ..gate.globs import first_match
from ..gate.unseen import unseen_files
from ..layout import DomainLayout
from ..readers.baseline import parse_baseline
from ..readers.snapshots import OracleReading
from ..runner.brief import read_goal
from ..runner.readiness import short_list
from ..workers.pool import worker_pool
from .links import lacking_paths, named_in
from .measuring import run_on_commit
from .starting import require_head, uncommitted_in_scope

_USUAL_GOAL = "program.md"
# An agent never starts a night without a cap of its own.
_FIRST_CAP_USD = 25


@dataclass(frozen=True)
class SearchRequest:
    """What `init --loop` is told."""

    # The metric's name, which gives the domain its own.
    name: str
    polarity: Polarity
    oracle: list[str]
    edit: list[str]
    propose: list[str] | None = None
    agent: AgentName | None = None
    protect: list[str] = field(default_factory=list[str])
    link: list[str] = field(default_factory=list[str])
    read: str = "stdout"
    goal: str = ""
    holdout: list[str] | None = None
    commit: bool = False


@dataclass(frozen=True)
class SearchSetup:
    """A search that is ready to run."""

    domain: str
    metric: str
    value: float
    # The other numbers that the oracle reported.
    numbers: dict[str, float]
    # The table that was written under [loops.<domain>], and the baseline's scope.
    settings: Object
    protected: list[str]
    files: list[str]
    is_committed: bool
    # What else the checkout has that a worktree lacks.
    not_linked: list[str]

    def as_json(self) -> Object:
        return {"format": FORMAT, **jsonable(self)}


def _table(workspace: Workspace, request: SearchRequest, links: list[str]) -> Object:
    goal = request.goal
    if not goal and (workspace.root / _USUAL_GOAL).is_file():
        goal = _USUAL_GOAL
    has_cost = request.agent is not None and PRESETS[request.agent].reports_cost
    table = {
        "strategy": "search",
        "oracle": request.oracle,
        "read": request.read,
        "agent": request.agent,
        "propose": request.propose,
        "max_usd": _FIRST_CAP_USD if has_cost else None,
        "goal": goal,
        "link": links,
        "keep": "better",
        "workers": 1,
        "holdout": request.holdout,
    }
    return {key: value for key, value in table.items() if value}


def _baseline(
    request: SearchRequest, protected: list[str], value: float | None
) -> Object:
    return {
        "format": FORMAT,
        "metric": request.name,
        "metric_polarity": request.polarity,
        "primary_baseline": value,
        "scope_boundary": {"allow_edit": request.edit, "protected": protected},
    }


def _rules(
    workspace: Workspace, domain: str, request: SearchRequest, links: list[str]
) -> Contract:
    """The rules that the request would give. Nothing is written."""
    text = with_loop_settings(workspace.root, domain, _table(workspace, request, links))
    config = parse_config(text, workspace.root / CONFIG_NAME)
    layout = DomainLayout(workspace.root, domain)
    document = _baseline(request, request.protect, value=None)
    baseline = parse_baseline(layout, document, config.loop(domain))
    return operators_contract(workspace, config, baseline, domain)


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


def _measure(rules: Contract, head: str) -> OracleReading:
    """Run the oracle as a search will, in a worktree at HEAD."""
    workspace = rules.workspace
    folder = PrivateJournal.for_writing(workspace).folder / "setups" / rules.domain
    log = workspace.private("tries", f"{rules.domain}-baseline.log")
    with hold(folder / "lock", wait=False) as lock:
        if lock is None:
            raise Refused(f"{rules.domain} is being set up already")
        remove(log)
        with worker_pool(rules, folder, "setup", 1, head) as pool:
            return run_on_commit(pool.workers[0], head, rules.settings.seed, log)


def _measure_with_links(
    workspace: Workspace, domain: str, request: SearchRequest, inform: Inform
) -> tuple[OracleReading, list[str]]:
    """Measure, and link each file outside git that the oracle turns out to miss."""
    rules = _rules(workspace, domain, request, request.link)
    head = require_head(rules)
    lacking = lacking_paths(rules)
    commands = [*request.oracle, *(request.propose or []), *(request.holdout or [])]
    # A result that an earlier run has left is no input.
    lacking = [path for path in lacking if not rules.is_result_file(path)]
    links = list(request.link)
    missed = named_in(" ".join(commands), lacking)
    while True:
        links += [path for path in missed if path not in links]
        inform(f"running {' '.join(request.oracle)} in a worktree…")
        reading = _measure(_rules(workspace, domain, request, links), head)
        unlinked = [path for path in lacking if path not in links]
        cause = "\n".join(reading.output.strip().splitlines()[-3:])
        missed = [] if reading.ran_to_its_end else named_in(cause, unlinked)
        if reading.value is not None or not missed:
            return reading, links
        inform(f"it needs {short_list(missed)}, which git lacks; linking that")


def _protected(
    rules: Contract, request: SearchRequest, tracked: list[str], began_ns: int
) -> list[str]:
    """What was asked for, the scripts that measure, and the linked inputs."""
    root = rules.workspace.root
    scripts = [*named_files(request.oracle), *named_files(request.holdout or [])]
    protected = [
        path
        for path in scripts
        if path in tracked
        and not first_match(path, request.edit)
        and not rules.is_result_file(path)
    ]
    for link in rules.settings.link:
        glob = f"{link.rstrip('/')}/**" if (root / link).is_dir() else link
        if is_tool_folder(root / link):
            continue
        # A cache that the oracle writes to cannot be held to one content.
        files = unseen_files(root, [link.rstrip("/")], [glob])
        if all((modified_ns_of(root / path) or 0) < began_ns for path in files):
            protected.append(glob)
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


def set_up_search(
    workspace: Workspace, actor: Actor, request: SearchRequest, inform: Inform = ignore
) -> SearchSetup:
    """Measure HEAD, and write a baseline and a table. If it cannot, write neither."""
    actor.require_writable()
    domain = safe_name(re.sub(r"[^\w-]+", "_", request.name).strip("_"), "loop name")
    layout = DomainLayout(workspace.root, domain)
    if layout.baseline.exists():
        raise Refused(
            f"{domain} is set up already; change it in {CONFIG_NAME} and "
            f"{workspace.relative(layout.baseline)}, or remove that file to start again"
        )
    rules = _rules(workspace, domain, request, request.link)
    require_head(rules)
    read_goal(rules)
    tracked = rules.git.run_for_names("ls-tree", "-r", "-z", "--name-only", "HEAD")
    _require_editable(rules, tracked)
    unseen = uncommitted_in_scope(rules)
    if unseen:
        inform(f"this measures HEAD, without your changes to {short_list(unseen)}")

    began_ns = time.time_ns()
    reading, links = _measure_with_links(workspace, domain, request, inform)
    rules = _rules(workspace, domain, request, links)
    not_linked = [path for path in lacking_paths(rules) if path not in links]
    if reading.value is None:
        raise _unmeasured(reading, not_linked)

    protected = _protected(rules, request, tracked, began_ns)
    table = _table(workspace, request, links)
    set_loop_settings(workspace.root, domain, table)
    write_json(layout.baseline, _baseline(request, protected, reading.value))
    files = [CONFIG_NAME, workspace.relative(layout.baseline)]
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
