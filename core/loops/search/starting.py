"""What a search needs before it starts, and which commit it starts from."""

import shutil
from typing import NamedTuple

from ...base import clock
from ...base.errors import BadInput
from ...base.files.lines import ignore_error, read_rows
from ...base.files.source import Source
from ...base.process import fill_placeholders
from ...base.progress import Inform
from ...base.text import short_id
from ...base.values import Object, as_text, dig, digest
from ...config.load import CONFIG_NAME
from ...llm.agent_budget import require_known_cost
from ..confirm.models import REFUTING_VERDICTS
from ..confirm.read import read_confirmations
from ..gate.contract import Contract
from ..gate.globs import first_match
from ..runner.branch import LoopBranch
from ..runner.proposer import proposer_command
from ..runner.readiness import short_list
from ..runner.starting import branch_name, require_runnable
from ..workers.links import checked_folders, checked_links, is_within
from .branch import unused_branch
from .models import MeasuredCommit, SearchProgress

_PROSE = (".md", ".rst")


def require_head(rules: Contract) -> str:
    head = rules.git.head()
    if head is None:
        raise BadInput(
            "a search starts from a commit, and there is none here; "
            "run `git init` and commit the project"
        )
    return head


def require_searchable(rules: Contract) -> None:
    """Refuse now what would otherwise fail every try, all night."""
    require_head(rules)
    require_runnable(rules)
    require_known_cost(rules.config, rules.settings.agent, rules.settings.max_usd)
    checked_links(rules)
    checked_folders(rules)
    program = fill_placeholders(proposer_command(rules), {})[0]
    # One with a slash is found from the worktree, which does not exist yet.
    if "/" not in program and shutil.which(program) is None:
        raise BadInput(f"the proposer {program} is not on PATH; install it")


def measured_how(rules: Contract) -> str:
    """A digest of the settings that a value depends on."""
    settings = rules.settings
    reading = (settings.read, rules.metric_names, settings.scale)
    return digest([settings.oracle, settings.seed, rules.baseline.polarity, *reading])


def uncommitted_in_scope(rules: Contract) -> list[str]:
    """The operator's changes that a search would edit or protect, if it saw them."""
    globs = [*rules.baseline.allow_edit, *rules.baseline.protected]
    listing = ["ls-files", "-z", "--others", "--exclude-standard"]
    changed = ["diff", "-z", "--name-only", "--relative", "--no-renames", "HEAD"]
    paths = [*rules.git.run_for_names(*changed), *rules.git.run_for_names(*listing)]
    links = tuple(rules.settings.link)
    return [
        path
        for path in paths
        if first_match(path, globs)
        and rules.is_content(path)
        and not is_within(path, links)
    ]


def _summaries(rules: Contract) -> list[Object]:
    rows = read_rows(rules.baseline.history_file, ignore_error)
    return [row for _line, row in rows if row.get("strategy") == "search"]


def _unmerged_search(rules: Contract, head: str) -> Object | None:
    """The summary of the last search, if its branch is as it left it and unmerged."""
    summaries = [row for row in _summaries(rules) if row.get("base_commit")]
    if not summaries:
        return None
    summary = summaries[-1]
    best = as_text(summary.get("best_commit"))
    tip = LoopBranch(rules.git, as_text(summary.get("branch"))).tip()
    if tip != best or rules.git.is_ancestor(best, head):
        return None
    return summary


def _why_not_to_go_on(rules: Contract, earlier: Object, head: str) -> str:
    """Why a run should not build on an unmerged search, or "" if it should."""
    best = earlier["best_commit"]
    if earlier.get("measured_how") != measured_how(rules):
        return "was measured in another way"
    source = Source(rules.workspace.root)
    verdicts = {
        each.to_commit: each.verdict
        for each in read_confirmations(source, rules.state_layout)
    }
    if verdicts.get(best) in REFUTING_VERDICTS:
        return f"was found to be {verdicts[best]}"
    base = as_text(earlier["base_commit"])
    if rules.git.resolve(base) is None:
        return "has lost its first commit"
    if _has_changed_code(rules, base, head):
        return "lacks your later commits"
    return ""


def _has_changed_code(rules: Contract, earlier: str, later: str) -> bool:
    """Whether anything that a search might run differs, as opposed to being new."""
    options = ["-r", "-z", "--name-only", "--relative", "--diff-filter=a"]
    changed = rules.git.run_for_names("diff-tree", *options, earlier, later)
    # The config and the goal are read from the checkout anyway.
    return any(
        rules.is_content(path) and path != CONFIG_NAME and not path.endswith(_PROSE)
        for path in changed
    )


class StartingPoint(NamedTuple):
    """Where a new run starts."""

    # The summary of the unmerged search that it goes on from, or None for HEAD.
    earlier: Object | None
    # What to tell the operator about that. It may be empty.
    remark: str


def starting_point(rules: Contract) -> StartingPoint:
    head = require_head(rules)
    earlier = _unmerged_search(rules, head)
    if earlier is None:
        return StartingPoint(None, "")
    branch = earlier["branch"]
    objection = _why_not_to_go_on(rules, earlier, head)
    if objection:
        remark = f"{branch} {objection}, so this starts from HEAD without its edits"
        return StartingPoint(None, f"{remark}; merge it first to build on them")
    remark = f"this goes on from the best of {branch}; --fresh starts from HEAD"
    return StartingPoint(earlier, remark)


def begin_search(
    rules: Contract,
    loop_id: str,
    max_cycles: int | None,
    inform: Inform,
    *,
    fresh: bool,
) -> SearchProgress:
    """The progress of a new run: from HEAD, or from the last one's unmerged best."""
    head = require_head(rules)
    progress = SearchProgress(
        loop_id=loop_id,
        began_at=clock.now(),
        measured_how=measured_how(rules),
        branch=unused_branch(rules.git, branch_name(rules)),
        start=head,
        search_id=loop_id,
        max_cycles=max_cycles or rules.settings.cycle_cap,
        workers=rules.settings.workers,
        accepts_data=fresh or not dig(_summaries(rules), "-1.changed_data"),
    )
    earlier, remark = StartingPoint(None, "") if fresh else starting_point(rules)
    if remark:
        inform(remark)
    if earlier:
        base = MeasuredCommit(
            commit=earlier["base_commit"], value=earlier["base_value"]
        )
        inherited = {
            "branch": earlier["branch"],
            "start": earlier["best_commit"],
            "search_id": earlier["search_id"],
            "base": base,
        }
        progress = progress.model_copy(update=inherited)
    inform(f"{loop_id} on branch {progress.branch}, from {short_id(progress.start)}")
    unseen = uncommitted_in_scope(rules)
    if unseen:
        inform(f"it does not see your uncommitted changes to {short_list(unseen)}")
    return progress
