"""A whole verify tree: every claim, with its computed state beside the reported one."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..base.files.locks import is_held
from ..base.files.source import Source
from ..base.values import as_list, as_number, as_object, as_text
from ..config.verify import VerifySettings
from ..workspace.roots import Workspace
from . import layout, rules
from .evidence import aliases, markdown
from .evidence.claim_files import (
    ClaimFiles,
    Document,
    main_verdict_in,
    named,
    read_claim_files,
)
from .evidence.reports import prose_state, settings_in
from .evidence.shared_files import SharedFiles, markdown_at, read_shared
from .models import Audits, Cited, Claim, ClaimState, Evidence, VerdictSettings

_CLAIM_PARTS = (*aliases.MAIN_AUDIT_FOLDERS, "variants", "ROBUSTNESS.md", "PLAN.md")
_SKIP_REASONS = {
    "max_verify_claims_cap": "not picked for Stage 2",
    "swap_variants_false": "the run was audit-only",
    "narrowed_at_deploy_gate": "unticked at the deploy gate",
}


@dataclass(frozen=True)
class VerifyTree:
    claims: tuple[Claim, ...]
    shared: SharedFiles
    live: bool

    def claim(self, claim_id: str) -> Claim | None:
        return next(
            (claim for claim in self.claims if claim.id.lower() == claim_id.lower()),
            None,
        )


@dataclass(frozen=True)
class _Context:
    """What the shared files say about one claim. Its memo is redone only when this differs."""

    id: str
    folders: tuple[Path, ...]
    statement: str
    fallback_statement: str
    main: Document | None
    picked: bool | None
    audit_only: str
    table_state: Cited[ClaimState] | None
    section_state: Cited[ClaimState] | None
    report_settings: dict[str, Cited[str]]
    configured: tuple[float | None, int | None]
    in_progress: bool
    live: bool


def _claim_folders(source: Source) -> dict[str, list[Path]]:
    folders: dict[str, list[Path]] = {}
    for folder in source.folders(source.root / layout.VERIFY):
        name = folder.name
        looks_like_one = (
            found := layout.leading_id(name.replace("_", " "))
        ) and found.startswith("C")
        if not name.startswith("_") and (
            looks_like_one
            or named([*source.folders(folder), *source.files(folder)], *_CLAIM_PARTS)
        ):
            folders.setdefault(layout.folder_id(name).lower(), []).append(folder)
    return folders


def _fraction(text: str) -> float | None:
    value = as_number(text.replace(",", ".").rstrip("% "))
    value = value / 100 if value is not None and text.endswith("%") else value
    return value if value is not None and 0 <= value <= 1 else None


def _settings(
    context: _Context, files: ClaimFiles | None, own: dict[str, Cited[str]], path: str
) -> VerdictSettings:
    if files and files.record:
        record = files.record
        return VerdictSettings(
            Cited(record.threshold, path, "threshold"),
            Cited(record.min_variants, path, "min_variants"),
        )
    threshold, minimum = (
        Cited(0.5, "", "the default threshold"),
        Cited(1, "", "the default minimum"),
    )
    if context.configured[0] is not None:
        threshold = Cited(context.configured[0], "gatedeck.toml", "verify.threshold")
    if context.configured[1] is not None:
        minimum = Cited(context.configured[1], "gatedeck.toml", "verify.min_variants")
    for written in (own, context.report_settings):
        if (found := written.get("threshold")) and (
            value := _fraction(found.value)
        ) is not None:
            threshold = Cited(value, found.path, found.field)
        if found := written.get("min_variants"):
            minimum = Cited(int(found.value[:9]), found.path, found.field)
    return VerdictSettings(threshold, minimum)


def _skipped(
    context: _Context, files: ClaimFiles | None, own: dict[str, Cited[str]], path: str
) -> Cited[str] | None:
    if files and files.record:
        reason = files.record.skip_reason
        return Cited(_SKIP_REASONS[reason], path, "skip_reason") if reason else None
    if context.picked is False:
        return Cited(
            _SKIP_REASONS["max_verify_claims_cap"], layout.PICK, "picked_claims"
        )
    where = context.audit_only or (
        own["audit_only"].path if "audit_only" in own else ""
    )
    return (
        Cited(_SKIP_REASONS["swap_variants_false"], where, "swap variants")
        if where and not context.picked
        else None
    )


def _read_claim(source: Source, context: _Context) -> Claim:
    candidates = [
        (folder, read_claim_files(source, folder)) for folder in context.folders
    ]
    audited = [pair for pair in candidates if pair[1].main_audits.present]
    folder, files = next(iter(audited or candidates), (None, None))
    robustness = named(source.files(folder), "ROBUSTNESS.md") if folder else None
    prose, prose_path = (
        (markdown_at(source, robustness), source.relative(robustness))
        if robustness
        else ("", "")
    )
    own = (
        settings_in(prose, prose_path) if prose and not (files and files.record) else {}
    )
    record_path = source.relative(folder / "claim.json") if folder else ""
    evidence = Evidence(
        id=context.id,
        folder=folder,
        settings=_settings(context, files, own, record_path),
        main_audits=files.main_audits if files else Audits(),
        variant_audits=files.variant_audits if files else Audits(),
        variants=files.variants if files else (),
        main_verdict=(main_verdict_in(context.main) if context.main else None)
        or (files and files.main_verdict),
        picked=bool(context.picked),
        skipped=_skipped(context, files, own, record_path),
    )
    if len(audited) > 1:
        names = " and ".join(path.name for path, _ in audited)
        evidence = replace(
            evidence, ambiguity=f"two folders hold audits, {names}; keep one"
        )
    reported = (
        context.table_state
        or (prose and prose_state(markdown.sections(prose), prose_path))
        or context.section_state
    )
    reworded = (
        files and files.record and context.statement not in ("", files.record.statement)
    )
    return Claim(
        evidence=evidence,
        assessment=rules.assess(evidence, live=context.live),
        statement=context.statement
        or (files and files.statement)
        or context.fallback_statement,
        main_metric=context.main.text(aliases.MAIN_METRIC) if context.main else "",
        reported=None if context.in_progress else reported,
        stale=(
            *(files.stale if files else ()),
            *[f"{record_path} is stale: the plan rewords the claim"] * bool(reworded),
        ),
        audited_ns=files.audited_ns if files else 0,
        changed_ns=source.newest_change(),
    )


def _contexts(
    source: Source, shared: SharedFiles, settings: VerifySettings, live: bool
) -> list[_Context]:
    folders = source.memo("claim folders", partial(_claim_folders, source))
    entries = [as_object(entry) for entry in as_list(shared.ledger.get("claims"))]
    ledger = {
        as_text(entry.get("id")).lower(): as_text(entry.get("statement"))
        for entry in entries
    }
    # Spelling of an id, from the least trusted source to the most.
    ids = {
        key: layout.folder_id(paths[0].name) for key, paths in folders.items()
    } | shared.report.ids
    ids |= {
        key: claim.id
        for key, claim in shared.plan.items()
        if key in ids or not _split(key, ids)
    }
    run = shared.run
    working = (
        {claim_id.lower() for claim_id in run.working}
        if run and not run.finished
        else set[str]()
    )
    contexts: list[_Context] = []
    for key in layout.natural_order(ids):
        picked = None if shared.picked is None else key in shared.picked
        contexts.append(
            _Context(
                id=ids[key],
                folders=tuple(folders.get(key, ())),
                statement=shared.plan[key].statement
                if key in shared.plan
                else ledger.get(key, ""),
                fallback_statement=shared.report.statements.get(key, ""),
                main=shared.main_verdicts.get(key),
                picked=picked,
                audit_only=shared.audit_only,
                table_state=shared.report.table_states.get(key),
                section_state=shared.report.section_states.get(key),
                report_settings=shared.report.settings,
                configured=(settings.threshold, settings.min_variants),
                in_progress=key in working,
                live=live and (key in working if run else bool(picked)),
            )
        )
    return contexts


def _split(key: str, ids: dict[str, str]) -> bool:
    """A plan's C3 that the tree verifies as C3a and C3b is no further claim."""
    return f"{key}a" in ids


def engine_is_live(workspace: Workspace) -> bool:
    return is_held(workspace.private(layout.ENGINE_LOCK))


def read_tree(
    source: Source, settings: VerifySettings, *, live: bool = False
) -> VerifyTree:
    shared = source.memo("verify shared", partial(read_shared, source))
    claims = [
        source.memo(
            ("claim", context.id), partial(_read_claim, source, context), context
        )
        for context in _contexts(source, shared, settings, live)
    ]
    return VerifyTree(tuple(claims), shared, live)
