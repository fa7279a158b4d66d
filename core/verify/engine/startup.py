"""Before phase 1: which run this is, with which options, and what is set aside."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...base import clock
from ...base.errors import BadInput
from ...base.files.records import validate
from ...base.progress import Inform
from ...base.text import one_line
from ...checkpoints import actions as checkpoints
from ...config.verify import VerifySettings
from ...runs import actions as runs
from ...workspace.actor import Actor
from ...workspace.roots import Workspace
from .. import layout
from ..asking import RESUME_ARGUMENTS
from ..evidence.aliases import VARIANT_AUDIT_FOLDERS
from ..layout import VARIANT_FILE
from ..models import Claim
from ..read import VerifyTree
from ..records import VerificationState, VerifyOptions
from .artifacts import set_aside
from .variant_jobs import load_job
from .verification import Verification

# The options that a new run does not inherit from the one before.
_ONE_RUN_ONLY = ("claim", "target_claims", "stop_after", "auto_deploy")
# The options whose defaults are in gatedeck.toml.
_FROM_CONFIG = {
    "dimensions",
    "max_claims",
    "threshold",
    "min_variants",
    "parallel",
    "gpu_ids",
}
_SHARED_ARTIFACTS = (
    layout.REPORT,
    layout.INTEGRITY,
    layout.PICK,
    layout.ANSWERS,
    layout.RUN_STATE,
)


@dataclass(frozen=True)
class VerifyRequest:
    """The arguments of `gatedeck verify`."""

    # A claim's id, or words from its statement. None means every claim.
    claim: str | None = None
    # Only those fields of `VerifyOptions` that were named outright.
    given: dict[str, Any] = field(default_factory=dict[str, Any])
    resume: bool = False
    fresh: bool = False
    # The tags of variants of `claim` to set aside and run again.
    rerun: tuple[str, ...] = ()
    # Whether to block at a checkpoint, as opposed to raising `Waiting`.
    wait: bool = True
    # For a `claim` that is stated in words, since no plan lists it.
    criterion: str = ""

    @property
    def carries_on(self) -> bool:
        """Whether it builds on what is there. `--rerun` implies `--resume`."""
        return self.resume or bool(self.rerun)


def _claims_matching(tree: VerifyTree, phrase: str) -> list[Claim]:
    """The claims that state the whole phrase, or failing that all of its words."""
    phrase = phrase.strip().lower()
    words = re.findall(r"\w+", phrase)
    if not words:
        return []
    verbatim = [claim for claim in tree.claims if phrase in claim.statement.lower()]
    return verbatim or [
        claim
        for claim in tree.claims
        if all(word in claim.statement.lower() for word in words)
    ]


def _resolve_claim(tree: VerifyTree, name: str) -> str:
    """The id of the one claim that `name` means, as an id or as a phrase."""
    claim = tree.claim(name.strip())
    if claim:
        return claim.id
    matches = _claims_matching(tree, name)
    if len(matches) == 1:
        return matches[0].id
    if not tree.claims:
        raise BadInput(f"no claim matches {name!r}; {layout.PLAN} lists none")
    problem = "several claims match" if matches else "no claim matches"
    lines = [f"{problem} {name!r}; name one of:"]
    for claim in matches or tree.claims:
        lines.append(f"  {claim.id}: {one_line(claim.statement, 100)}")
    raise BadInput("\n".join(lines))


def _claim_folders(tree: VerifyTree, claim_id: str | None) -> list[Path]:
    """The folder of one claim, or with None those of all."""
    return [
        claim.evidence.folder
        for claim in tree.claims
        if claim.evidence.folder and claim_id in (None, claim.id)
    ]


def _all_artifacts(root: Path, tree: VerifyTree) -> list[Path]:
    """Everything that earlier verifications have left in verify/."""
    paths = _claim_folders(tree, None)
    paths += (root / layout.VERIFY).glob("VERIFY_REPORT_2*.md")  # the dated copies
    paths += [root / name for name in _SHARED_ARTIFACTS if (root / name).exists()]
    return paths


def _rerun_artifacts(
    tree: VerifyTree, claim_id: str | None, tags: tuple[str, ...]
) -> list[Path]:
    """The folders of these variants, and of the audit that covered them."""
    claim = tree.claim(claim_id or "")
    if claim is None or claim.evidence.folder is None:
        raise BadInput(
            "--rerun needs the claim that the variant belongs to: "
            "gatedeck verify CLAIM --rerun TAG"
        )
    evidence = claim.evidence
    folders = {each.tag: each.folder for each in evidence.variants_and_controls}
    paths = [claim.evidence.folder / name for name in VARIANT_AUDIT_FOLDERS]
    for tag in tags:
        if tag not in folders:
            known = ", ".join(folders) or "none"
            raise BadInput(f"{claim.id} has no variant {tag}; it has {known}")
        paths.append(folders[tag])
    return paths


def _to_set_aside(
    root: Path, tree: VerifyTree, request: VerifyRequest, claim_id: str | None
) -> list[Path]:
    """What `--fresh` or `--rerun` displaces. Nothing is overwritten unasked."""
    if request.fresh and request.carries_on:
        raise BadInput("--fresh starts again and --resume carries on; give one of them")
    if request.fresh and claim_id:
        return _claim_folders(tree, claim_id)
    if request.fresh:
        return _all_artifacts(root, tree)
    if request.rerun:
        return _rerun_artifacts(tree, claim_id, request.rerun)
    if not request.resume and _all_artifacts(root, tree):
        raise BadInput(
            "verify/ already holds artifacts; "
            "give --resume to carry on, or --fresh to set them aside"
        )
    return []


def _options(settings: VerifySettings, overrides: dict[str, Any]) -> VerifyOptions:
    defaults = settings.model_dump(include=_FROM_CONFIG, exclude_none=True)
    return validate(VerifyOptions, defaults | overrides, Path("the options"))


def outdated_settings(settings: VerifySettings, state: VerificationState) -> list[str]:
    """The keys of gatedeck.toml that have changed since a verification began.

    It keeps the options that it began with, so that its claims are judged alike.
    """
    now = _options(settings, state.given).model_dump()
    then = state.options.model_dump()
    return sorted(name for name in _FROM_CONFIG if now[name] != then[name])


def _skips_a_checkpoint(previous: VerificationState, options: VerifyOptions) -> bool:
    """Whether `options` drop a stage halt or the deploy gate that the run had."""
    halts_ahead = set(previous.options.stop_after) - set(previous.halts_passed)
    if halts_ahead - set(options.stop_after):
        return True
    return options.auto_deploy and not previous.options.auto_deploy


def _continued_state(
    workspace: Workspace,
    actor: Actor,
    settings: VerifySettings,
    previous: VerificationState,
    given: dict[str, Any],
) -> VerificationState:
    """The state of an unfinished run, with the newly given options laid over it."""
    options = _options(settings, previous.options.model_dump() | given)
    has_stopped = previous.status in ("waiting", "aborted")
    if has_stopped and _skips_a_checkpoint(previous, options):
        # Otherwise an agent could wave itself through by resuming with other flags.
        actor.require_operator(
            workspace, "pass a checkpoint that the verification has stopped at"
        )
    update: dict[str, Any] = {"options": options, "given": previous.given | given}
    if options != previous.options:
        update["pending_plan"] = None  # it was made under the old options
    return previous.model_copy(update=update)


def _inherited_options(
    previous: VerificationState, claim_id: str | None
) -> dict[str, Any]:
    """The options named for the last run that also hold for a new one after it."""
    dropped = set[str](_ONE_RUN_ONLY)
    if claim_id:
        # Naming a claim after an audit-only run is how it gets its variants.
        dropped.add("swap_variants")
    return {
        name: value for name, value in previous.given.items() if name not in dropped
    }


def choose_run(
    workspace: Workspace,
    actor: Actor,
    settings: VerifySettings,
    tree: VerifyTree,
    request: VerifyRequest,
    inform: Inform,
) -> tuple[VerificationState, list[Path]]:
    """Decide whether to continue the last run or make a new one. Writes nothing.

    Returns the state to run with, and the paths for `start_new_run` to set aside.
    """
    given = dict(request.given)
    claim_id = None
    if request.claim:
        claim_id = _resolve_claim(tree, request.claim)
        given["claim"] = claim_id
    displaced = _to_set_aside(workspace.root, tree, request, claim_id)

    previous = tree.shared.run
    if previous and request.carries_on:
        same_scope = claim_id in (None, previous.options.claim)
        if previous.status != "done" and same_scope and not displaced:
            inform(
                f"[resume] continuing {previous.run_id} from phase {previous.phase}, "
                "with its options"
            )
            return _continued_state(workspace, actor, settings, previous, given), []
        given = _inherited_options(previous, claim_id) | given

    left_in_progress: list[str] = []
    if previous and not previous.finished:
        left_in_progress = previous.working
    state = VerificationState(
        run_id=runs.new_id("verify"),
        options=_options(settings, given),
        given=given,
        working=left_in_progress,
        runs_anew=bool(displaced),
        updated_at=clock.now(),
    )
    return state, displaced


def _stop_variants_under(workspace: Workspace, folder: Path) -> None:
    for record_path in folder.rglob(VARIANT_FILE):
        try:
            job = load_job(record_path.parent)
        except BadInput:
            continue  # a damaged record must not stand in the way of --fresh
        if job is None:
            continue
        for run in job.attempts(workspace):
            if run.live:
                runs.stop(workspace, run.id)


def start_new_run(verification: Verification, displaced: list[Path]) -> None:
    """Withdraw the last run's open question, and set the `displaced` paths aside."""
    workspace = verification.workspace
    named = verification.options.claim
    if named and displaced:
        # First, because the last report is wrong as soon as the evidence has moved.
        verification.mark_in_progress([named])
    checkpoints.withdraw_others(workspace, verification.actor, RESUME_ARGUMENTS)
    if displaced:
        # A running variant would go on writing to the place that it was moved from.
        for path in displaced:
            _stop_variants_under(workspace, path)
        folder = workspace.relative(set_aside(workspace, *displaced))
        verification.inform(f"[verify] earlier artifacts set aside in {folder}/")

    verification.reread()
    if named and verification.tree.claim(named) and verification.claim_record(named):
        # Naming a claim takes back whatever left it or its variants out before.
        verification.mark_in_progress([named])
        verification.update_record(named, unticked=[], skip_reason=None)
