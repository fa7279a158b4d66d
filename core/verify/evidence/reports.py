"""What the Markdown reports claim. None of it is evidence: only reported states, statements and settings."""

import re
from dataclasses import dataclass, field
from typing import cast

from ..layout import leading_id
from ..models import Cited, ClaimState
from . import markdown
from .plan import after_id

_STATE = r"(PASS|FAIL|INCONCLUSIVE|ZERO[_ ]ELIGIBLE(?:[_ ]VARIANTS)?|INTEGRITY[_ -]ONLY|PENDING)(?![A-Za-z])"
_FINAL_ONLY = ("INCONCLUSIVE", "ZERO_ELIGIBLE_VARIANTS", "INTEGRITY_ONLY")
_STATE_COLUMN = re.compile(r"(state|verdict|estado|état|zustand|状态|结论|判定|状態)$")
_OTHER_COLUMN = re.compile(
    r"main|baseline|audit|integrity|phase|mech|exp\b|experiment|gate|主实验"
)
_STATE_LINE = re.compile(
    r"^\W*(?:(?:terminal|final|claim|verify)\s+)?(?:state|verdict|状态|结论)\s*[:：=]\s*(.*)",
    re.I,
)
_SETTINGS = {
    "threshold": r"(?:robustness[_ -]threshold\W{1,6}|^\W*threshold\W{1,6}(?:robustness\W{1,5})?|\(threshold\W{1,4})"
    r"(?<!\.)(\d*[.,]?\d+\s?%?)",
    "min_variants": r"min[_ -](?:eligible[_ -])?variants(?:[_ -]for[_ -]verdict)?\W{1,6}(\d+)",
    "max_claims": r"max[_ -]verify[_ -]claims\W{1,6}(\d+)",
    "dimensions": r"dimensions(?: tested)?\W{1,6}((?:(?:method|dataset|model)[, ]*)+)",
    "audit_only": r"(swap[_ -]variants\W{1,6}false|swap_variants_false(?!\s*\+))",
}


@dataclass(frozen=True)
class VerifyReport:
    """States and statements by lower-case claim id."""

    table_states: dict[str, Cited[ClaimState]] = field(
        default_factory=dict[str, Cited[ClaimState]]
    )
    section_states: dict[str, Cited[ClaimState]] = field(
        default_factory=dict[str, Cited[ClaimState]]
    )
    statements: dict[str, str] = field(default_factory=dict[str, str])
    ids: dict[str, str] = field(default_factory=dict[str, str])
    settings: dict[str, Cited[str]] = field(default_factory=dict[str, Cited[str]])
    round_end: str = ""


def leading_state(text: str) -> ClaimState | None:
    found = re.match(rf"[\W_]*{_STATE}", text, re.IGNORECASE)
    if found is None:
        return None
    word = re.sub(r"[ -]", "_", found[1].upper())
    return cast(
        ClaimState, "ZERO_ELIGIBLE_VARIANTS" if word.startswith("ZERO") else word
    )


def _heading_state(title: str) -> ClaimState | None:
    """A gate's FAIL may come first in a heading, so only the end counts."""
    parts = re.split(r"->|→|⇒", title)
    if len(parts) > 1:
        return leading_state(parts[-1])
    found = re.search(rf"[:—–(-]\W*{_STATE}\W*(\([^()]*\))?$", title)
    return (
        leading_state(found[1])
        if found and not re.search(r"integrity\W*$", title[: found.start(1)], re.I)
        else None
    )


def prose_state(
    sections: list[markdown.MarkdownSection], path: str
) -> Cited[ClaimState] | None:
    lines = [line for section in sections for line in (section.title, *section.lines)]
    for line in sorted(
        lines,
        key=lambda line: not re.search(r"(?i)(terminal|final) (state|verdict)", line),
    ):
        if (found := _STATE_LINE.match(line)) and (state := leading_state(found[1])):
            return Cited(state, path, line.strip("-* ").partition(":")[0])
    headings = [section for section in sections if section.title][:2]
    return next(
        (
            Cited(state, path, "heading")
            for s in headings
            if (state := _heading_state(s.title))
        ),
        None,
    )


def _state_column(table: markdown.MarkdownTable) -> int | None:
    names = [re.sub(r"\s*\(.*\)", "", name).lower().strip() for name in table.header]
    named = [
        i
        for i, name in enumerate(names)
        if _STATE_COLUMN.search(name) and not _OTHER_COLUMN.search(name)
    ]
    # In another language, the column still gives itself away by words that no audit uses.
    telling = [
        i
        for i, name in enumerate(names)
        if not re.search(r"stage|decision|note", name)
        and any(
            i < len(row) and leading_state(row[i]) in _FINAL_ONLY for row in table.rows
        )
    ]
    return max(
        named or telling, key=lambda i: (names[i].endswith("state"), i), default=None
    )


def _row_state(cells: list[str], column: int, extra: int) -> ClaimState | None:
    """Unescaped pipes may have pushed the state right. If that is unclear, it follows the robustness."""
    found = [
        i
        for i in range(column, min(len(cells), column + extra + 1))
        if leading_state(cells[i])
    ]
    if len({leading_state(cells[i]) for i in found}) > 1:
        found = [i for i in found if re.fullmatch(r"[\d./]+|[—–-]", cells[i - 1])]
    return leading_state(cells[found[-1]]) if found else None


def _read_table(report: VerifyReport, table: markdown.MarkdownTable, path: str) -> None:
    column = _state_column(table)
    statement = next(
        (
            i
            for i, name in enumerate(table.header)
            if name.lower().startswith("statement")
        ),
        None,
    )
    for cells in table.rows if column else ():
        claim_id, extra = leading_id(cells[0]), max(0, len(cells) - len(table.header))
        if claim_id and column and (state := _row_state(cells, column, extra)):
            key = claim_id.lower()
            report.ids.setdefault(key, claim_id)
            report.table_states.setdefault(
                key, Cited(state, path, f"table column {table.header[column]}")
            )
            if statement is not None and statement < len(cells):
                report.statements.setdefault(key, cells[statement])


def settings_in(text: str, path: str) -> dict[str, Cited[str]]:
    bare = markdown.plain(
        re.sub(
            r"(?m)^\|.*$|\b0 swap_variants_false|/auto-verify.*|gatedeck verify.*",
            "",
            text,
        )
    )
    found = {
        name: re.search(pattern, bare, re.IGNORECASE | re.MULTILINE)
        for name, pattern in _SETTINGS.items()
    }
    return {
        name: Cited(match[1].strip(", "), path, name.replace("_", " "))
        for name, match in found.items()
        if match
    }


def _round_end(sections: list[markdown.MarkdownSection]) -> str:
    for index, section in enumerate(sections):
        if re.search(r"round.end decision", section.title, re.IGNORECASE):
            lines = [
                line
                for part in markdown.with_subsections(sections, index)
                for line in part.lines
            ]
            return (
                ""
                if re.match(r"\W*(none|n/a)\b", "".join(lines[:1]), re.I)
                else "\n\n".join(lines)
            )
    return ""


def parse_report(text: str, path: str) -> VerifyReport:
    sections = markdown.sections(text)
    report = VerifyReport(
        settings=settings_in(text, path), round_end=_round_end(sections)
    )

    def precedence(section: markdown.MarkdownSection) -> tuple[bool, bool]:
        title = section.title.lower()
        return bool(
            re.search(r"audit|integrity|phase \d", title)
        ), "summary" not in title

    last_first = sections[::-1]
    for section in sorted(last_first, key=precedence):
        for table in (
            section.tables
            if not precedence(section)[0] or "summary" in section.title.lower()
            else ()
        ):
            _read_table(report, table, path)
    for index, section in enumerate(sections):
        if claim_id := leading_id(section.title):
            key = claim_id.lower()
            if state := prose_state(markdown.with_subsections(sections, index), path):
                report.section_states.setdefault(key, state)
            report.statements.setdefault(
                key, after_id(re.sub(rf"\s*\({_STATE}\)$", "", section.title))
            )
    return report
