"""Replacing a golden: a stated reason, two identical fresh runs, and the operator's approval of the diff."""

from collections.abc import Callable

from ..base.errors import BadInput, Refused
from ..base.files.read import read_text
from ..base.files.write import write_atomic, write_once
from ..checkpoints import actions
from ..checkpoints.models import Question
from ..config.load import CONFIG_NAME
from ..workspace.actor import Actor
from .diff import as_markdown
from .golden import as_golden
from .harness import Harness, Product, reproduce, save
from .models import UPDATE_KIND, UpdatePlan
from .verdict import judge


def _candidate(harness: Harness, actor: Actor) -> Product:
    runs = reproduce(harness, actor)
    if runs.differing:
        raise Refused(
            f"two fresh runs differ in {', '.join(runs.differing)}; make the producer deterministic first"
        )
    itself = judge(
        as_golden(runs.first.record, harness.golden_path),
        runs.first.record,
        False,
        harness.settings,
    )
    if not itself.passed:
        raise Refused(f"the new record cannot be a golden: it {itself.headline}")
    return runs.first


def update(
    harness: Harness,
    actor: Actor,
    reason: str,
    *,
    wait: bool,
    inform: Callable[[str], None],
) -> str | None:
    """The id of the checkpoint that approved it, or None when the golden is already what the producer writes."""
    if not reason.strip():
        raise BadInput("an update needs a reason: what changed on purpose?")
    workspace, path, settings = harness.workspace, harness.golden_path, harness.settings
    inform(f"running the producer of {harness.name} twice")
    product = _candidate(harness, actor)
    if path.exists() and read_text(path) == product.text:
        return None

    def question() -> Question:
        plan = UpdatePlan(
            harness=harness.name,
            golden=settings.golden,
            reason=reason,
            old=read_text(path) if path.exists() else None,
            new=product.text,
            outputs=product.hashes,
            exclusions=settings.exclusions,
        )
        return Question(
            kind=UPDATE_KIND,
            title=f"Update the golden of {harness.name}",
            detail=as_markdown(plan),
            plan=plan.model_dump(mode="json"),
            bind=[CONFIG_NAME, *[settings.golden] * path.exists()],
            resume=["golden", "update", harness.name, f"--reason={reason}"],
        )

    # Counting applied updates lets a killed one be finished, and a finished one never be replayed.
    applied = workspace.private("golden-updates", harness.name)
    run_id = f"golden-{harness.name}-{len(list(applied.glob('[!.]*'))) + 1}"
    checkpoint = actions.ask(
        workspace, actor, question, run_id, timeout=None if wait else 0, inform=inform
    )
    if not checkpoint.approved:
        raise Refused(checkpoint.rejection)
    write_atomic(path, product.text)
    write_once(applied / checkpoint.id, "")
    save(harness, "check", False, product.text)
    return checkpoint.id
