"""The numerical harness as a check of the gate. It compares with the committed golden, unless a new one was approved.

The harness is imported only where one is configured, since the gate runs on every commit.
"""

from ...base.errors import FileError, Unchecked
from ...base.files.encoding import decode
from ...base.files.read import read_text
from ...base.files.source import Source
from ...base.text import count
from .contract import Contract
from .edit import NOT_CONFIGURED, CheckResult, Edit, failed, passed


def _approved_text(contract: Contract, golden: str) -> str | None:
    """The working tree's golden, if it is exactly what the last `golden update` had approved."""
    from ...checkpoints import read as checkpoints
    from ...numeric.read import approved_text, last_update

    workspace, path = contract.workspace, contract.workspace.root / golden
    approved = approved_text(
        last_update(checkpoints.load_all(workspace, Source(workspace.root)), golden)
    )
    return (
        approved
        if approved and path.is_file() and read_text(path) == approved
        else None
    )


def is_approved_golden(contract: Contract, path: str) -> bool:
    goldens = (harness.golden for harness in contract.config.numeric.values())
    return path in goldens and _approved_text(contract, path) is not None


def numeric(edit: Edit) -> CheckResult:
    contract = edit.contract
    names = (
        list(contract.config.numeric)
        if contract.settings.goldens is None
        else contract.settings.goldens
    )
    if not names:
        return NOT_CONFIGURED
    from ...numeric.golden import parse_golden
    from ...numeric.harness import check, find_harness

    for name in names:
        harness = find_harness(contract.workspace, contract.config, name)
        path = harness.settings.golden
        committed = contract.git.file_at(contract.commit, path)
        text = (
            _approved_text(contract, path)
            if path in edit.paths or not committed
            else None
        )
        text = text or (decode(committed) if committed else None)
        try:
            if text is None:
                raise Unchecked(
                    f"{path} is neither committed nor approved by `gatedeck golden update`"
                )
            verdict = check(
                harness,
                edit.actor,
                golden=parse_golden(text, harness.golden_path),
                origin="gate",
            )
        except (Unchecked, FileError) as error:
            return failed(
                f"{name} could not be checked: {error}",
                harness=name,
                first_divergence=None,
            )
        if not verdict.passed:
            found = verdict.as_json()
            detail = {
                "first_divergence": found["first_divergence"],
                "differences": found["differences"][:20],
            }
            return failed(f"{name} {verdict.headline}", harness=name, **detail)
    return passed(f"{count(len(names), 'golden')} matched")
