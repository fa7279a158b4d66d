"""One verification in progress: its settings, its claims, and its saved state."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...base import clock
from ...base.errors import BadInput, FileError, ReadError
from ...base.files.read import read_bytes, read_json, read_text
from ...base.files.records import read_record
from ...base.files.source import Source, stamp_of
from ...base.files.write import write_json
from ...base.progress import Inform
from ...base.text import slug
from ...checkpoints import actions as checkpoints
from ...checkpoints.inputs import hash_inputs
from ...checkpoints.models import Checkpoint, Question
from ...config.load import Config
from ...runs.results.content import read_content
from ...workspace.actor import Actor
from ...workspace.roots import Workspace
from .. import layout
from ..comparison.build import compare
from ..comparison.files import remember_content
from ..comparison.models import RawMetric
from ..criteria.models import CriterionResult
from ..criteria.rules import outcome_or_none
from ..criteria.syntax import field_names
from ..evidence.shared_files import markdown_at
from ..explain import support_text
from ..models import Claim, Variant
from ..phases import Phase
from ..read import VerifyTree, read_tree
from ..records import ClaimRecord, VerificationState, VerifyOptions
from ..roles.backends import RoleBackends
from ..roles.questions import ClaimBrief, Swap, tag_of
from . import input_files
from .artifacts import CLAIM_FILE, PLAN_FILE, VARIANTS_FOLDER, SwapPlan

_MAX_SOURCE_BYTES = 256 * 2**10
_MAX_BACKGROUND_CHARACTERS = 20_000  # from each file
_BACKGROUND_FILES = (
    "idea-stage/IDEA_REPORT.md",
    "idea-stage/IDEA_CANDIDATES.md",
    "refine-logs/FINAL_PROPOSAL.md",
)


@dataclass(frozen=True)
class LoadedResult:
    """The data of a result file, or the reason that it could not be read."""

    content: Any = None
    fault: str = ""


def _is_small_text(path: Path) -> bool:
    return path.stat().st_size <= _MAX_SOURCE_BYTES and b"\0" not in read_bytes(path)


def _load_result(path: Path, names: list[str]) -> LoadedResult:
    try:
        return LoadedResult(content=read_content(path, names))
    except ReadError as error:
        return LoadedResult(fault=error.cause)
    except FileError as error:
        return LoadedResult(fault=f"line {error.line} {error.message}")


class Verification:
    """What every phase works with.

    `state` is verify/RUN.json, and changes only through `save`. `tree` is the claims
    as they were on disk at the last `reread`, so it does not show later writes.
    """

    def __init__(
        self,
        workspace: Workspace,
        actor: Actor,
        config: Config,
        state: VerificationState,
        inform: Inform,
        *,
        wait: bool,
    ) -> None:
        self.workspace = workspace
        self.root = workspace.root
        self.actor = actor
        self.config = config
        self.settings = config.verify
        self.state = state
        self.inform = inform
        self.backends = RoleBackends(workspace, config, state.run_id, self.ask, inform)
        self._wait = wait
        self._source = Source(workspace.root)
        self._results: dict[str, tuple[object, LoadedResult]] = {}
        self.tree: VerifyTree = self.reread()

    # The run's own state.

    @property
    def options(self) -> VerifyOptions:
        return self.state.options

    def save(self, **changes: Any) -> None:
        """Change these fields of the state, and write it to RUN.json in one step."""
        update = {**changes, "updated_at": clock.now()}
        self.state = self.state.model_copy(update=update)
        write_json(self.root / layout.RUN_STATE, self.state)

    def mark_in_progress(self, claim_ids: Iterable[str]) -> None:
        """Record that earlier reports on these claims are out of date.

        Until the run ends, `status` then does not count them as disagreeing.
        """
        self.save(working=layout.natural_order({*self.state.working, *claim_ids}))

    def enter(self, phase: Phase) -> None:
        """Record that `phase` begins, and read what the phases before it wrote."""
        self.save(phase=phase.value, status="running")
        self.reread()

    def log_skip(self, phase: Phase, reason: str) -> None:
        self.inform(f"[resume] phase {phase.value} skipped — {reason}")

    def ask(
        self, make_question: Callable[[], Question], collector_id: str
    ) -> Checkpoint:
        """Put a checkpoint to the operator, and return it approved or rejected.

        Collecting the decision writes the receipt, which names `collector_id`. If the
        engine is killed before it acts, asking the same question with the same id
        returns that approval again. No other id can use it.

        With `--no-wait`, raises `Waiting` if there is no decision yet.
        """

        def mark_waiting(message: str) -> None:
            # `checkpoints.ask` speaks only when it has to wait, or to ask anew.
            self.save(status="waiting", message=message)
            self.inform(message)

        checkpoint = checkpoints.ask(
            self.workspace,
            self.actor,
            make_question,
            collector_id,
            timeout=None if self._wait else 0,
            inform=mark_waiting,
        )
        self.save(status="running", message="")
        return checkpoint

    # The claims.

    def reread(self) -> VerifyTree:
        """Read the claims from disk again.

        `status` uses the same reader, so the engine reports what the evidence gives.
        """
        self._source.begin()
        self.tree = read_tree(self._source, self.settings)
        self._claims = {claim.id.lower(): claim for claim in self.tree.claims}
        return self.tree

    def require_readable(self, *paths: str) -> None:
        """Raise if one of these files was unreadable at the last `reread`."""
        self._source.raise_first_problem(*paths)

    def claim(self, claim_id: str) -> Claim:
        return self._claims[claim_id.lower()]

    def claim_folder(self, claim_id: str) -> Path:
        """The claim's folder, or where it will be if it has none yet."""
        claim = self.claim(claim_id)
        if claim.evidence.folder:
            return claim.evidence.folder
        first_words = slug(claim.statement, "_", words=4)
        return self.root / layout.VERIFY / f"{claim.id}_{first_words}"

    def variant_folder(self, claim_id: str, swap: Swap) -> Path:
        return self.claim_folder(claim_id) / VARIANTS_FOLDER / tag_of(swap)

    def claim_record(self, claim_id: str) -> ClaimRecord | None:
        """The claim's claim.json. None if the engine has never worked on it."""
        return read_record(ClaimRecord, self.claim_folder(claim_id) / CLAIM_FILE)

    def update_record(self, claim_id: str, **changes: Any) -> None:
        """Change these fields of claim.json. The first write freezes the statement."""
        claim = self.claim(claim_id)
        stored = self.claim_record(claim_id)
        record = stored or ClaimRecord(
            id=claim.id,
            statement=claim.statement,
            threshold=self.options.threshold,
            min_variants=self.options.min_variants,
        )
        updated = record.model_copy(update=changes)
        if updated != stored:
            write_json(self.claim_folder(claim_id) / CLAIM_FILE, updated)

    def swap_plan(self, claim_id: str) -> SwapPlan:
        """The claim's plan.json, or an empty plan if it has none."""
        plan = read_record(SwapPlan, self.claim_folder(claim_id) / PLAN_FILE)
        return plan or SwapPlan(swaps=[], chosen_by="")

    def main_inputs(self, claim_id: str) -> list[str]:
        """The scripts and configs of the claim's main experiment."""
        return input_files.expand(self.root, self.settings.claim(claim_id).inputs or [])

    def inputs_with(self, claim_id: str, swap: Swap) -> list[str]:
        """The scripts and configs of the claim's experiment with this swap."""
        return self.main_inputs(claim_id) + input_files.expand(self.root, swap.inputs)

    def imports_of(self, names: Iterable[str]) -> list[str]:
        """The further files of the workspace that these files and folders import."""
        return input_files.local_imports(self.root, self.digests(names))

    def criterion(self, claim_id: str) -> str:
        """What a result must satisfy. gatedeck.toml overrides the experiment plan."""
        return self.settings.claim(claim_id).criterion or self.claim(claim_id).criterion

    def result_names(self) -> list[str]:
        """The numbers that any claim's criterion needs, since claims share runs."""
        criteria = dict.fromkeys(self.criterion(claim.id) for claim in self.tree.claims)
        names = [name for criterion in criteria for name in field_names(criterion)]
        return list(dict.fromkeys(names))

    def main_result(self, claim_id: str) -> LoadedResult:
        return self.load_result(self.settings.claim(claim_id).results)

    def main_outcome(self, claim_id: str) -> CriterionResult | None:
        """What the criterion gives on the main results. None if it does not apply."""
        result = self.main_result(claim_id).content
        return outcome_or_none(self.criterion(claim_id), result)

    # Material for the roles' questions.

    def brief(self, claim_id: str) -> ClaimBrief:
        """The claim and its main experiment, as a role is told of them."""
        claim = self.claim(claim_id)
        settings = self.settings.claim(claim_id)
        record = self.claim_record(claim_id)
        fields = settings.model_dump(
            include={"parameters", "family", "steering", "priority"}
        )
        fields["id"] = claim.id
        fields["statement"] = record.statement if record else claim.statement
        fields["main_metric"] = claim.main_metric
        fields["command"] = settings.command or []
        fields["seeds"] = settings.seeds or []
        fields["criterion"] = self.criterion(claim_id)

        planned = self.tree.shared.plan.get(claim_id.lower())
        if planned:
            fields["milestones"] = planned.milestones
        if claim.evidence.main_verdict:
            fields["main_verdict"] = support_text(claim.evidence.main_verdict.value)
        return ClaimBrief.model_validate(fields)

    def raw_metrics(self, claim_id: str, variant: Variant) -> tuple[RawMetric, ...]:
        """A variant's values, the most telling first."""
        comparison = compare(self._source, self.settings, self.claim(claim_id))
        for numbers in comparison.variants:
            if numbers.variant.tag == variant.tag:
                return numbers.metrics
        return ()

    def markdown(self, name: str) -> str:
        """The text of a Markdown file. Empty if it is missing or unreadable."""
        return markdown_at(self._source, self.root / name)

    def background(self) -> str:
        """The study's idea and proposal, which tell a role what matters most in it."""
        texts = [self.markdown(name) for name in _BACKGROUND_FILES]
        return "\n\n".join(text[:_MAX_BACKGROUND_CHARACTERS] for text in texts if text)

    def digests(
        self, names: Iterable[str], *, with_hidden: bool = False
    ) -> dict[str, str]:
        """The SHA-256 of each named file, and of the files in each named folder."""
        return hash_inputs(self._source, list(names), with_hidden=with_hidden)

    def source_texts(self, names: Iterable[str]) -> dict[str, str]:
        """The text of input files and their imports, less large or binary data."""
        names = list(names)
        for name in names:
            if not (self.root / name).exists():
                raise BadInput(
                    f"`inputs` in gatedeck.toml names {name}, which does not exist; "
                    "correct it"
                )
        texts: dict[str, str] = {}
        # `digests` lists the files inside folders.
        for name in self.digests([*names, *self.imports_of(names)]):
            path = self.root / name
            if name.endswith(".py") or _is_small_text(path):
                texts[name] = read_text(path)
        return texts

    def load_result(self, name: str | None) -> LoadedResult:
        """Read a result file. With no `name` there is neither content nor a fault."""
        if not name:
            return LoadedResult()
        path = self.root / name
        names = self.result_names()
        # Each claim asks several times, and a result may be large.
        key = (stamp_of(path), names)
        if name not in self._results or self._results[name][0] != key:
            loaded = _load_result(path, names)
            self._results[name] = (key, loaded)
            is_unchanged = stamp_of(path) == key[0]
            if is_unchanged and path.suffix == ".json" and not loaded.fault:
                remember_content(self._source, path, loaded.content)
        return self._results[name][1]

    def read_result(self, path: Path) -> object:
        """The data in a run's result.json. Raises FileError."""
        loaded = self.load_result(self.workspace.relative(path))
        return read_json(path) if loaded.fault else loaded.content
