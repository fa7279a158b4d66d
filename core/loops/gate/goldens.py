"""The check that the edited code still computes the same numbers.

A *golden* is a committed record of those numbers, and a *harness* is the configured
command that computes them anew. `core.numeric` compares the two. It is imported only
once a harness is known to be configured, since the gate runs on every commit.
"""

from ...base.errors import FileError, Unchecked
from ...base.files.encoding import decode
from ...base.files.read import read_text
from ...base.files.source import Source
from ...base.text import count
from .contract import Contract
from .edit import Edit
from .models import NOT_CONFIGURED, CheckResult, failed, passed

_LISTED_DIFFERENCES = 20


def _approved_text(contract: Contract, golden: str) -> str | None:
    """The work tree's golden, if it is just what the last `golden update` approved."""
    from ...checkpoints import read as checkpoints
    from ...numeric.read import approved_text, last_update

    workspace = contract.workspace
    all_checkpoints = checkpoints.load_all(workspace, Source(workspace.root))
    approved = approved_text(last_update(all_checkpoints, golden))
    path = workspace.work_tree / golden
    if approved and path.is_file() and read_text(path) == approved:
        return approved
    return None


def is_approved_golden(contract: Contract, path: str) -> bool:
    """Whether `path` is a golden whose present content an operator has approved."""
    goldens = [harness.golden for harness in contract.config.numeric.values()]
    return path in goldens and _approved_text(contract, path) is not None


def _trusted_text(edit: Edit, golden: str) -> str | None:
    """The golden to compare with: a newly approved one, else the committed one."""
    contract = edit.contract
    committed = contract.read_committed(golden)
    if golden in edit.paths or not committed:
        approved = _approved_text(contract, golden)
        if approved:
            return approved
    path = contract.workspace.work_tree / golden
    return decode(committed, path) if committed else None


def _harness_failure(edit: Edit, name: str) -> CheckResult | None:
    """Run one harness. Returns the failure, or None if it matches its golden."""
    from ...numeric.actions.harness import check, find_harness
    from ...numeric.golden import parse_golden

    harness = find_harness(edit.contract.workspace, edit.contract.config, name)
    text = _trusted_text(edit, harness.settings.golden)
    try:
        if text is None:
            raise Unchecked(
                f"{harness.settings.golden} is neither committed nor approved by "
                "`gatedeck golden update`"
            )
        golden = parse_golden(text, harness.golden_path)
        verdict = check(harness, edit.actor, golden=golden, origin="gate")
    except (Unchecked, FileError) as error:
        return failed(
            f"{name} could not be checked: {error}",
            detail={"harness": name, "first_divergence": None},
        )
    if verdict.passed:
        return None
    report = verdict.as_json()
    return failed(
        f"{name} {verdict.headline}",
        detail={
            "harness": name,
            "first_divergence": report["first_divergence"],
            "differences": report["differences"][:_LISTED_DIFFERENCES],
        },
    )


def check_goldens(edit: Edit) -> CheckResult:
    """Run the domain's harnesses (by default all), and fail if one diverges."""
    names = edit.contract.settings.goldens
    if names is None:
        names = list(edit.contract.config.numeric)
    if not names:
        return NOT_CONFIGURED
    edit.require_runnable()
    for name in names:
        failure = _harness_failure(edit, name)
        if failure:
            return failure
    return passed(f"{count(len(names), 'golden')} matched")
