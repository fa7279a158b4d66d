"""One verification in progress: its settings, its claims, and its saved state."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ...base import clock
from ...base.errors import BadInput, FileError
from ...base.files.read import read_bytes, read_json, read_text
from ...base.files.records import read_record
from ...base.files.source import Source
from ...base.files.write import write_json
from ...base.progress import Inform
from ...base.text import slug
from ...checkpoints import actions as checkpoints
from ...checkpoints.models import Checkpoint, Question
from ...checkpoints.read import hash_inputs
from ...config.load import Config
from ...workspace.actor import Actor
from ...workspace.roots import Workspace
from .. import layout
from ..evidence.shared_files import markdown_at
from ..models import Claim
from ..read import VerifyTree, read_tree
from ..records import ClaimRecord, VerificationState, VerifyOptions
from ..roles.backends import RoleBackends
from ..roles.questions import Brief
from ..rules import support_text

_MAX_SOURCE = 256 * 2**10
_CONTEXT_FILES = (
    "idea-stage/IDEA_REPORT.md",
    "idea-stage/IDEA_CANDIDATES.md",
    "refine-logs/FINAL_PROPOSAL.md",
)


class Verification:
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
        self.workspace, self.root, self.config, self.settings = (
            workspace,
            workspace.root,
            config,
            config.verify,
        )
        self.state, self.inform, self._wait = state, inform, wait
        self.backends = RoleBackends(workspace, config, state.run_id, self.ask)
        self.actor = actor
        self._source = Source(workspace.root)
        self.tree = self.reread()

    @property
    def options(self) -> VerifyOptions:
        return self.state.options

    def save(self, **changes: Any) -> None:
        self.state = self.state.model_copy(
            update={**changes, "updated_at": clock.now()}
        )
        write_json(self.root / layout.RUN_STATE, self.state)

    def reread(self) -> VerifyTree:
        """The tree as `status` reads it, so that what the engine reports is what the evidence gives."""
        self._source.begin()
        self.tree = read_tree(self._source, self.settings)
        self._claims = {claim.id.lower(): claim for claim in self.tree.claims}
        return self.tree

    def require_readable(self, *paths: str) -> None:
        self._source.raise_first_problem(*paths)

    def enter(self, phase: int) -> None:
        self.save(phase=phase, status="running")
        self.reread()

    def skipped(self, phase: int, reason: str) -> None:
        self.inform(f"[resume] phase {phase} skipped — {reason}")

    def ask(self, make_question: Callable[[], Question], run_id: str) -> Checkpoint:
        def waiting(message: str) -> None:
            self.save(status="waiting", message=message)
            self.inform(message)

        answered = checkpoints.ask(
            self.workspace,
            self.actor,
            make_question,
            run_id,
            timeout=None if self._wait else 0,
            inform=waiting,
        )
        self.save(status="running", message="")
        return answered

    def claim(self, claim_id: str) -> Claim:
        return self._claims[claim_id.lower()]

    def folder(self, claim_id: str) -> Path:
        claim = self.claim(claim_id)
        return (
            claim.evidence.folder
            or self.root / layout.VERIFY / f"{claim.id}_{slug(claim.statement, '_', 4)}"
        )

    def record(self, claim_id: str) -> ClaimRecord | None:
        return read_record(ClaimRecord, self.folder(claim_id) / "claim.json")

    def amend(self, claim_id: str, **changes: Any) -> None:
        """Write the claim's record. Its statement is frozen by the first write."""
        claim, before = self.claim(claim_id), self.record(claim_id)
        settings = {
            "threshold": self.options.threshold,
            "min_variants": self.options.min_variants,
        }
        first = before or ClaimRecord.model_validate(
            {"id": claim.id, "statement": claim.statement, **settings}
        )
        if (record := first.model_copy(update=changes)) != before:
            write_json(self.folder(claim_id) / "claim.json", record)

    def brief(self, claim_id: str) -> Brief:
        claim, own = self.claim(claim_id), self.settings.claim(claim_id)
        planned, record, main = (
            self.tree.shared.plan.get(claim_id.lower()),
            self.record(claim_id),
            claim.evidence.main_verdict,
        )
        return Brief.model_validate(
            {
                "id": claim.id,
                "statement": record.statement if record else claim.statement,
                "criterion": own.criterion or (planned.criterion if planned else ""),
                "milestones": planned.milestones if planned else (),
                "main_verdict": support_text(main.value) if main else None,
                "main_metric": claim.main_metric,
                "command": own.command or [],
                **own.model_dump(
                    include={"parameters", "family", "steering", "priority"}
                ),
            }
        )

    def text(self, name: str) -> str:
        return markdown_at(self._source, self.root / name)

    def context(self) -> str:
        return "\n\n".join(
            filter(None, (self.text(name)[:20_000] for name in _CONTEXT_FILES))
        )

    def digests(self, names: Iterable[str]) -> dict[str, str]:
        return hash_inputs(self._source, list(names))

    def sources(self, names: Iterable[str]) -> dict[str, str]:
        """The text of input files, for an auditor. Data files that are large or binary are only hashed."""
        names = list(names)
        if missing := [name for name in names if not (self.root / name).exists()]:
            raise BadInput(
                f"`inputs` in gatedeck.toml names {missing[0]}, which does not exist; correct it"
            )
        paths = {name: self.root / name for name in self.digests(names)}
        return {
            name: read_text(path)
            for name, path in paths.items()
            if name.endswith(".py")
            or (path.stat().st_size <= _MAX_SOURCE and b"\0" not in read_bytes(path))
        }

    def result(self, name: str | None) -> tuple[Any, str]:
        """A result file's content, or None and why."""
        try:
            return (read_json(self.root / name), "") if name else (None, "")
        except FileError as error:
            return None, error.message.partition(";")[0]
