"""Before phase 1: which run this is, with which options, and what is set aside first."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...base import clock
from ...base.errors import BadInput
from ...base.files.records import read_record, validate
from ...base.progress import Inform
from ...base.text import one_line
from ...checkpoints import actions as checkpoints
from ...config.verify import VerifySettings
from ...runs import actions as runs
from ...workspace.actor import Actor
from ...workspace.roots import Workspace
from .. import layout
from ..evidence.aliases import VARIANT_AUDIT_FOLDERS
from ..read import VerifyTree
from ..records import VerificationState, VerifyOptions
from ..roles.backends import RESUME
from . import variant_jobs
from .artifacts import VARIANT_FILE, VariantRecord, set_aside

# What a finished run does not pass on to the next.
_ONE_RUN_ONLY = ("claim", "target_claims", "stop_after", "auto_deploy")
_FROM_CONFIG = {
    "dimensions",
    "max_claims",
    "threshold",
    "min_variants",
    "parallel",
    "gpu_ids",
}


@dataclass(frozen=True)
class VerifyRequest:
    """`given` holds only the `Options` that were named outright."""

    claim: str | None = None
    given: dict[str, Any] = field(default_factory=dict[str, Any])
    resume: bool = False
    fresh: bool = False
    rerun: tuple[str, ...] = ()
    wait: bool = True


def resolve_claim(tree: VerifyTree, name: str) -> str:
    """By id, or by a phrase whose words are all in exactly one statement."""
    if claim := tree.claim(name.strip()):
        return claim.id
    words = re.findall(r"\w+", name.lower())
    exact = [
        claim
        for claim in tree.claims
        if words and name.strip().lower() in claim.statement.lower()
    ]
    matches = exact or [
        c
        for c in tree.claims
        if words and all(word in c.statement.lower() for word in words)
    ]
    if len(matches) == 1:
        return matches[0].id
    listed = "".join(
        f"\n  {claim.id}: {one_line(claim.statement, 100)}"
        for claim in matches or tree.claims
    )
    raise BadInput(
        f"{'several claims match' if matches else 'no claim matches'} {name!r}; "
        + (f"name one of:{listed}" if listed else f"{layout.PLAN} lists none")
    )


def _artifacts(root: Path, tree: VerifyTree, claim_id: str | None) -> list[Path]:
    folders = [
        c.evidence.folder
        for c in tree.claims
        if c.evidence.folder and claim_id in (None, c.id)
    ]
    if claim_id:
        return folders
    shared = (
        layout.REPORT,
        layout.INTEGRITY,
        layout.PICK,
        layout.ANSWERS,
        layout.RUN_STATE,
    )
    dated = (root / layout.VERIFY).glob("VERIFY_REPORT_2*.md")
    return [
        *folders,
        *dated,
        *(root / name for name in shared if (root / name).exists()),
    ]


def _stop_and_set_aside(
    workspace: Workspace, paths: list[Path], inform: Inform
) -> None:
    """A variant that is still running would go on writing into the place that it was moved from."""
    for record_path in (found for path in paths for found in path.rglob(VARIANT_FILE)):
        try:
            record = read_record(VariantRecord, record_path)
        except BadInput:
            continue
        for run in variant_jobs.attempts(workspace, record) if record else ():
            if run.live:
                runs.stop(workspace, run.id)
    inform(
        f"[verify] earlier artifacts set aside in {workspace.relative(set_aside(workspace, *paths))}/"
    )


def _to_rerun(
    tree: VerifyTree, claim_id: str | None, tags: tuple[str, ...]
) -> list[Path]:
    claim = tree.claim(claim_id or "")
    if claim is None or claim.evidence.folder is None:
        raise BadInput(
            "--rerun needs the claim that the variant belongs to: gatedeck verify CLAIM --rerun TAG"
        )
    folders = {variant.tag: variant.folder for variant in claim.evidence.variants}
    if unknown := [tag for tag in tags if tag not in folders]:
        raise BadInput(
            f"{claim.id} has no variant {unknown[0]}; it has {', '.join(folders) or 'none'}"
        )
    return [
        *(claim.evidence.folder / name for name in VARIANT_AUDIT_FOLDERS),
        *(folders[tag] for tag in tags),
    ]


def _options(settings: VerifySettings, *layers: dict[str, Any]) -> VerifyOptions:
    merged = settings.model_dump(include=_FROM_CONFIG, exclude_none=True)
    for layer in layers:
        merged |= layer
    return validate(VerifyOptions, merged, Path("the options"))


def _continued(
    workspace: Workspace,
    actor: Actor,
    settings: VerifySettings,
    previous: VerificationState,
    given: dict[str, Any],
) -> VerificationState:
    before = previous.options
    options = _options(settings, before.model_dump(), given)
    lifts = (
        set(before.stop_after) - set(options.stop_after) - set(previous.halts_passed)
    )
    if previous.status in ("waiting", "aborted") and (
        lifts or options.auto_deploy > before.auto_deploy
    ):
        actor.require_operator(
            workspace, "pass a checkpoint that the verification has stopped at"
        )
    gate = previous.gate if options == before else None
    return previous.model_copy(
        update={"options": options, "given": previous.given | given, "gate": gate}
    )


def begin(
    workspace: Workspace,
    actor: Actor,
    settings: VerifySettings,
    tree: VerifyTree,
    request: VerifyRequest,
    inform: Inform,
) -> tuple[VerificationState, list[Path]]:
    """The state to run with, and what `clear` must set aside. Nothing is changed yet."""
    claim_id = resolve_claim(tree, request.claim) if request.claim else None
    given, previous = (
        request.given | ({"claim": claim_id} if claim_id else {}),
        tree.shared.run,
    )
    resume, artifacts = (
        request.resume or bool(request.rerun),
        _artifacts(workspace.root, tree, claim_id),
    )
    if request.fresh and resume:
        raise BadInput("--fresh starts again and --resume carries on; give one of them")
    if not (resume or request.fresh) and _artifacts(workspace.root, tree, None):
        raise BadInput(
            "verify/ already holds artifacts; give --resume to carry on, or --fresh to set them aside"
        )
    aside = (
        artifacts
        if request.fresh
        else _to_rerun(tree, claim_id, request.rerun)
        if request.rerun
        else []
    )
    if (
        previous
        and resume
        and not aside
        and previous.status != "done"
        and claim_id in (None, previous.options.claim)
    ):
        inform(
            f"[resume] continuing {previous.run_id} from phase {previous.phase}, with its options"
        )
        return _continued(workspace, actor, settings, previous, given), []
    if previous and resume:
        dropped = (*_ONE_RUN_ONLY, *["swap_variants"] * bool(claim_id))
        given = {
            name: value for name, value in previous.given.items() if name not in dropped
        } | given
    state = VerificationState(
        run_id=runs.new_id("verify"),
        options=_options(settings, given),
        given=given,
        working=previous.working if previous and not previous.finished else [],
        updated_at=clock.now(),
    )
    return state, aside


def clear(
    workspace: Workspace, actor: Actor, paths: list[Path], inform: Inform
) -> None:
    """Begin a new run: void the last one's open question, and set `paths` aside."""
    checkpoints.withdraw_others(workspace, actor, RESUME)
    if paths:
        _stop_and_set_aside(workspace, paths, inform)
