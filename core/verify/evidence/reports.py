"""What the Markdown reports say: each claim's state and statement, and the settings.

None of it is evidence. A reported state is only compared with the computed one.
"""

import re
from dataclasses import dataclass, field

from ..layout import leading_id
from ..models import Cited
from . import markdown
from .markdown import MarkdownSection, MarkdownTable
from .plan import after_id
from .state_words import STATE, any_state, is_real, leading_state

# Unlike PASS and FAIL, these are never the verdict of an audit.
_CLAIM_ONLY_STATES = ("INCONCLUSIVE", "ZERO_ELIGIBLE_VARIANTS", "INTEGRITY_ONLY")

_STATE_HEADER = re.compile(
    r"(state|verdict|final|estado|état|zustand|状态|结论|判定|状態)$"
)
# The header of some other verdict than the claim's, as in "Main-experiment verdict".
_OTHER_VERDICT_HEADER = re.compile(
    r"main|baseline|audit|integrity|phase|mech|exp\b|experiment|gate|主实验"
)
_REMARK_HEADER = re.compile(r"stage|decision|note")
# 0.67, 2/3, or a dash for none.
_ROBUSTNESS_CELL = re.compile(r"[\d./]+|[—–-]")

# As in "- Final verdict: PASS".
_STATE_LINE = re.compile(
    r"^\W*(?:(?:terminal|final|claim|verify)\s+)?(?:state|verdict|状态|结论)"
    r"\s*[:：=]\s*(.*)",
    re.IGNORECASE,
)
_FINAL_STATE_LABEL = re.compile(r"(terminal|final) (state|verdict)", re.IGNORECASE)
_STANDS_OUT = re.compile(rf"(?:\*\*[^\w*]*|^[^:：]{{1,40}}[:：]\W*)(?P<word>{STATE})")
_OTHER_VERDICT_LABEL = re.compile(
    r"main|baseline|audit|integri|phase|mech|experiment|gate|swap|主实验|审计|完整",
    re.IGNORECASE,
)
# Only a title and a subtitle may give the state. Later headings are about parts.
_HEADINGS_WITH_STATE = 2

# The first group of each pattern is the value.
_SETTINGS = {
    "threshold": (
        r"(?:robustness[_ -]threshold\W{1,6}"
        r"|^\W*threshold\W{1,6}(?:robustness\W{1,5})?"
        r"|\(threshold\W{1,4})"
        r"(?<!\.)(\d*[.,]?\d+\s?%?)"
    ),
    "min_variants": (
        r"min[_ -](?:eligible[_ -])?variants(?:[_ -]for[_ -]verdict)?\W{1,6}(\d+)"
    ),
    "max_claims": r"max[_ -]verify[_ -]claims\W{1,6}(\d+)",
    "dimensions": r"dimensions(?: tested)?\W{1,6}((?:(?:method|dataset|model)[, ]*)+)",
    "audit_only": r"(swap[_ -]variants\W{1,6}false|swap_variants_false(?!\s*\+))",
}
# Text that names a setting without stating it: a table row, a count of no claims, or
# a command that is suggested for next time.
_NOT_A_SETTING = r"(?m)^\|.*$|\b0 swap_variants_false|/auto-verify.*|gatedeck verify.*"

_ReportedStates = dict[str, Cited[str]]


@dataclass(frozen=True)
class VerifyReport:
    """What VERIFY_REPORT.md says. The first four maps go by lower-case claim id."""

    # The states in its summary table, and those in the claims' own sections.
    table_states: _ReportedStates = field(default_factory=_ReportedStates)
    section_states: _ReportedStates = field(default_factory=_ReportedStates)
    statements: dict[str, str] = field(default_factory=dict[str, str])
    # How the table spells each id.
    ids: dict[str, str] = field(default_factory=dict[str, str])
    # See `settings_in`.
    settings: dict[str, Cited[str]] = field(default_factory=dict[str, Cited[str]])
    # The text of its "Round-End Decision", in which a tool asks a person what next.
    round_end: str = ""


def _heading_state(title: str) -> str | None:
    """Return the state that a heading ends with. An earlier one may be an audit's."""
    *before_arrow, after_arrow = re.split(r"->|→|⇒", title)
    if before_arrow:
        return leading_state(after_arrow)
    match = re.search(rf"[:—–(-]\W*{STATE}\W*(\([^()]*\))?$", title)
    if match is None:
        return None
    label = title[: match.start(1)]
    if re.search(r"integrity\W*$", label, re.IGNORECASE):
        return None
    return leading_state(match[1])


def _state_that_stands_out(
    sections: list[MarkdownSection], path: str
) -> Cited[str] | None:
    """Find the first state word that is in bold, or that follows an unknown label."""
    for section in sections:
        for line in section.written:
            match = _STANDS_OUT.search(line)
            if match is None:
                continue
            label = line[: match.start("word")]
            state = leading_state(markdown.plain(line[match.start("word") :]))
            if state and not _OTHER_VERDICT_LABEL.search(label):
                return Cited(state, path, "the first state that stands out", alias=True)
    return None


def prose_state(sections: list[MarkdownSection], path: str) -> Cited[str] | None:
    """Find the state in a text about one claim: on a labelled line, or in a heading."""
    lines = [line for section in sections for line in (section.title, *section.lines)]
    # A line that says "final" is tried before any other.
    lines.sort(key=lambda line: not _FINAL_STATE_LABEL.search(line))
    for line in lines:
        match = _STATE_LINE.match(line)
        if match is None:
            continue
        state = any_state(match[1])
        if state:
            label, _, _ = line.strip("-* ").partition(":")
            return Cited(state, path, label)

    titles = [section.title for section in sections if section.title]
    for title in titles[:_HEADINGS_WITH_STATE]:
        state = _heading_state(title)
        if state:
            return Cited(state, path, "heading")
    return _state_that_stands_out(sections, path)


def _holds_claim_only_state(table: MarkdownTable, column: int) -> bool:
    cells = [row[column] for row in table.rows if column < len(row)]
    return any(leading_state(cell) in _CLAIM_ONLY_STATES for cell in cells)


def _state_column(table: MarkdownTable) -> int | None:
    """Return the index of the column that holds the claims' states, if there is one."""
    headers = [re.sub(r"\s*\(.*\)", "", name).lower().strip() for name in table.header]
    candidates = [
        column
        for column, header in enumerate(headers)
        if _STATE_HEADER.search(header) and not _OTHER_VERDICT_HEADER.search(header)
    ]
    if not candidates:
        # In an unknown language, the column still gives itself away by its cells.
        candidates = [
            column
            for column, header in enumerate(headers)
            if not _REMARK_HEADER.search(header)
            and _holds_claim_only_state(table, column)
        ]
    # "State" wins over "Verdict", and then the column furthest to the right.
    called_state = [
        column for column in candidates if headers[column].endswith("state")
    ]
    return max(called_state or candidates, default=None)


def _statement_column(table: MarkdownTable) -> int | None:
    for column, header in enumerate(table.header):
        if header.lower().startswith("statement"):
            return column
    return None


def _row_state(row: list[str], column: int, surplus: int) -> str | None:
    """Return a row's state, which unescaped pipes may have pushed to the right."""
    end = min(len(row), column + surplus + 1)
    positions = [index for index in range(column, end) if leading_state(row[index])]
    states = {leading_state(row[index]) for index in positions}
    if len(states) > 1:
        # An audit's verdict is among them. The state is what follows the robustness.
        positions = [
            index for index in positions if _ROBUSTNESS_CELL.fullmatch(row[index - 1])
        ]
    if positions:
        return leading_state(row[positions[-1]])
    if surplus or column >= len(row):
        return None
    return any_state(row[column])


def _add_table(report: VerifyReport, table: MarkdownTable, path: str) -> None:
    """Add what a table says of the claims that no earlier table has given a state."""
    state_column = _state_column(table)
    # The first column holds the ids, so it cannot hold the states.
    if state_column is None or state_column == 0:
        return
    statement_column = _statement_column(table)
    cited_field = f"table column {table.header[state_column]}"
    # A word that is wholly new counts only in a column that surely holds states.
    holds_states = "state" in cited_field.lower() or any(
        is_real(_row_state(row, state_column, table.surplus(row))) for row in table.rows
    )
    for row in table.rows:
        claim_id = leading_id(row[0])
        if claim_id is None:
            continue
        state = _row_state(row, state_column, table.surplus(row))
        if state is None or not (holds_states or re.match(STATE, state, re.IGNORECASE)):
            continue
        key = claim_id.lower()
        report.ids.setdefault(key, claim_id)
        report.table_states.setdefault(key, Cited(state, path, cited_field))
        if statement_column is not None and statement_column < len(row):
            report.statements.setdefault(key, row[statement_column])


def _tables_by_trust(sections: list[MarkdownSection]) -> list[MarkdownTable]:
    """Return the tables that may give claims' states, the most trusted first.

    A table under a heading about audits holds their verdicts, so it counts only if the
    heading also says "summary". Among equals, a later section wins.
    """
    summaries: list[MarkdownTable] = []
    others: list[MarkdownTable] = []
    audit_summaries: list[MarkdownTable] = []
    for section in reversed(sections):
        title = section.title.lower()
        is_summary = "summary" in title
        if re.search(r"audit|integrity|phase \d", title):
            if is_summary:
                audit_summaries += section.tables
        elif is_summary:
            summaries += section.tables
        else:
            others += section.tables
    return [*summaries, *others, *audit_summaries]


def _add_claim_sections(
    report: VerifyReport, sections: list[MarkdownSection], path: str
) -> None:
    """Add what the sections say whose headings start with a claim's id."""
    for index, section in enumerate(sections):
        claim_id = leading_id(section.title)
        if claim_id is None:
            continue
        key = claim_id.lower()
        state = prose_state(markdown.with_subsections(sections, index), path)
        if state:
            report.section_states.setdefault(key, state)
        title_without_state = re.sub(rf"\s*\({STATE}\)$", "", section.title)
        report.statements.setdefault(key, after_id(title_without_state))


def settings_in(text: str, path: str) -> dict[str, Cited[str]]:
    """Return the settings that a report states, as written, by `_SETTINGS` key."""
    if not text:
        return {}
    prose = markdown.plain(re.sub(_NOT_A_SETTING, "", text))
    settings: dict[str, Cited[str]] = {}
    for name, pattern in _SETTINGS.items():
        match = re.search(pattern, prose, re.IGNORECASE | re.MULTILINE)
        if match:
            settings[name] = Cited(match[1].strip(", "), path, name.replace("_", " "))
    return settings


def _round_end(sections: list[MarkdownSection]) -> str:
    """Return the text of the "Round-End Decision" section, unless it says "none"."""
    for index, section in enumerate(sections):
        if not re.search(r"round.end decision", section.title, re.IGNORECASE):
            continue
        parts = markdown.with_subsections(sections, index)
        lines = [line for part in parts for line in part.lines]
        if lines and re.match(r"\W*(none|n/a)\b", lines[0], re.IGNORECASE):
            return ""
        return "\n\n".join(lines)
    return ""


def parse_report(text: str, path: str) -> VerifyReport:
    """Read the text of VERIFY_REPORT.md, and cite it as `path`."""
    sections = markdown.sections(text)
    settings = settings_in(text, path)
    report = VerifyReport(settings=settings, round_end=_round_end(sections))
    for table in _tables_by_trust(sections):
        _add_table(report, table, path)
    _add_claim_sections(report, sections, path)
    return report
