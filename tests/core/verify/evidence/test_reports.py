import pytest
from gatedeck.core.verify.evidence.reports import parse_report

# Each of these reports C1 as FAIL.
REPORTS = {
    "beside the main verdict": (
        "| Claim | Main-experiment verdict | State |\n"
        "|-|-|-|\n"
        "| **C1** (x) | PASS | ❌ **FAIL** (cap) |"
    ),
    "among unescaped pipes": (
        "| Claim | Statement | Integrity | Robustness | State | Notes |\n"
        "|-|-|-|-|-|-|\n"
        "| C1 | mean|Δ| | PASS | 0.0 | FAIL | a|b |"
    ),
    "after an audit's table": (
        "## Audit\n\n| Claim | Verdict |\n|-|-|\n| C1 | PASS |\n\n"
        "## Summary\n\n| Claim | Final verdict |\n|-|-|\n| C1 | FAIL |"
    ),
    "in Chinese": "| 声明 | 最终状态 |\n|-|-|\n| C1 | FAIL |",
    "in bold, in German": (
        "### C1 — x\n\nIntegrität: **PASS**\n\n**Endzustand**: ❌ **FAIL**\n\n**PASS**"
    ),
    "after a label in French": "### C1 — x\n\nUn PASS aurait suffi.\n\nBilan : FAIL",
    "in a heading": "### C1: Phase 2 = PASS -> FAIL",
    "in its own section": (
        "### C10\n\n**Verdict**: PASS\n\n"
        "### C1 — x\n\n- **Main-experiment verdict**: pass\n- **Verdict**: FAIL"
    ),
}


@pytest.mark.parametrize("case", REPORTS)
def test_reported_states(case):
    report = parse_report(REPORTS[case], "r.md")
    state = report.table_states.get("c1") or report.section_states["c1"]
    assert state.value == "FAIL"


@pytest.mark.parametrize(
    ("cell", "word"),
    [
        ("**PASS_AFTER_REWORDING**", "PASS_AFTER_REWORDING"),
        ("✅ PASS-BY-CONSTRUCTION (narrowed)", "PASS-BY-CONSTRUCTION"),
        ("PASS WITH CAVEATS", "PASS WITH CAVEATS"),
        ("CONDITIONAL PASS", "CONDITIONAL PASS"),
        ("NOT PASS", "NOT PASS"),
        ("~~PASS~~ FAIL", "FAIL"),
        ("DEFERRED", "DEFERRED"),
        ("PASS (robustly negative)", "PASS"),
        ("PASS - all agree", "PASS"),
        ("integrity-only", "INTEGRITY_ONLY"),
    ],
)
def test_an_invented_state_is_quoted(cell, word):
    report = parse_report(f"| Claim | State |\n|-|-|\n| C1 | {cell} |", "r.md")
    assert report.table_states["c1"].value == word


def test_a_column_of_other_verdicts_reports_nothing():
    text = "| Claim | Verdict |\n|-|-|\n| C1 | SUPPORTED |\n| C2 | STRONG |"
    assert parse_report(text, "r.md").table_states == {}
