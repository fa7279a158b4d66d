"""The rules that an edit is judged by. They come from a commit, so that an edit cannot loosen them."""

import re
import tomllib
from dataclasses import dataclass
from functools import cached_property

from ...base.files.encoding import decode
from ...base.files.read import parse_object, read_text
from ...base.files.write import TEMPORARY_SUFFIX
from ...base.git import Git
from ...base.values import leaves
from ...config.load import CONFIG_NAME, INIT_HEADER, Config, parse_config
from ...config.loops import LoopSettings
from ...workspace.roots import Workspace, safe_name
from ..layout import QUALITY, DomainLayout
from ..models import Baseline
from ..read import unknown_domain
from ..readers.baseline import parse_baseline
from .globs import first_match

_ALWAYS_PROTECTED = (
    CONFIG_NAME,
    f"{QUALITY}/*/baseline.json",
    f"{QUALITY}/*/golden-traces/**/_canonical.json",
    f"{QUALITY}/*/golden-traces/**/_signature.json",
)
# What loops and gatedeck must write in the course of their work. None of it is part of an edit.
_BOOKKEEPING = re.compile(
    rf"{QUALITY}/[^/]+/(\d{{4}}-\d\d-\d\d[^/]*\.json|last\.json|loop-history\.jsonl|\.lock|\.STOP)"
    rf"|{QUALITY}/[^/]+/golden-traces/[^/]+/run-[^/]*\.json|{QUALITY}/loops/[^/]+\.iterations\.jsonl"
    r"|state/(\.loop-halted|algedonic/inbox\.jsonl|(dismissed|halts|spend)\.jsonl|(checkpoints|runs|numeric)/.*)"
    r"|evals/(cost_ledger\.csv|audit/llm_judge_cache/.*)"
    rf"|.*/?\.[0-9a-f]{{12}}{re.escape(TEMPORARY_SUFFIX)}"
)
# Folders that hold gatedeck's output once the named file shows that it wrote there.
_OUTPUTS = {
    "verify/RUN.json": re.compile(
        r"verify/.*|refine-logs/main-experiment-verdicts\.json"
    ),
    "evals/RUN.json": re.compile(
        r"evals/(RUN\.json|WRITEUP\.md|(metrics|bootstrap|calibration|operating_points|audit|\.set-aside)/.*)"
    ),
}


@dataclass(frozen=True)
class Contract:
    workspace: Workspace
    commit: str
    config: Config
    layout: DomainLayout
    baseline: Baseline
    # The file that `init` wrote, not yet committed and with nothing switched on.
    config_is_inert: bool

    @property
    def git(self) -> Git:
        return Git(self.workspace.root)

    @cached_property
    def settings(self) -> LoopSettings:
        return self.config.loop(self.layout.domain)

    @cached_property
    def protected(self) -> tuple[str, ...]:
        goldens = (harness.golden for harness in self.config.numeric.values())
        references = (
            loop.drift.reference for loop in self.config.loops.values() if loop.drift
        )
        return (*self.baseline.protected, *_ALWAYS_PROTECTED, *goldens, *references)

    def protection(self, path: str) -> str | None:
        return first_match(path, self.protected)

    def edit_paths(self, since: str | None = None) -> list[str]:
        """Every changed path but the bookkeeping, which counts only where it is protected."""
        baseline, root = self.baseline, self.workspace.root
        declared = (
            baseline.lock_file,
            baseline.history_file,
            baseline.domain_switch,
            baseline.global_switch,
        )
        named = {self.workspace.relative(path) for path in declared}
        patterns = [
            _BOOKKEEPING,
            *(
                pattern
                for marker, pattern in _OUTPUTS.items()
                if (root / marker).exists()
            ),
        ]
        return [
            path
            for path in self.git.changed_paths(since)
            if not (path == CONFIG_NAME and self.config_is_inert)
            and (
                self.protection(path)
                or not (path in named or any(p.fullmatch(path) for p in patterns))
            )
        ]

    def committed_text(self, path: str) -> str | None:
        return _committed_text(self.workspace, self.commit, path)[0]


def _committed_text(
    workspace: Workspace, commit: str, path: str
) -> tuple[str | None, bool]:
    """The file at `commit`, or else in the working tree; and whether it was committed."""
    if (data := Git(workspace.root).file_at(commit, path)) is not None:
        return decode(data), True
    return read_text(workspace.root / path) if (
        workspace.root / path
    ).exists() else None, False


def read_contract(workspace: Workspace, domain: str, commit: str = "HEAD") -> Contract:
    layout = DomainLayout(workspace.root, safe_name(domain, "domain"))
    text, committed = _committed_text(workspace, commit, CONFIG_NAME)
    config = parse_config(text or "", workspace.root / CONFIG_NAME)
    inert = not committed and text is not None and text.startswith(INIT_HEADER)
    inert = inert and all(
        key == "format" for key, _ in leaves(tomllib.loads(text or ""))
    )
    written = _committed_text(workspace, commit, workspace.relative(layout.baseline))[0]
    if written is None:
        raise unknown_domain(workspace, domain)
    baseline = parse_baseline(
        layout, parse_object(written, layout.baseline), config.loop(domain)
    )
    return Contract(workspace, commit, config, layout, baseline, inert)
