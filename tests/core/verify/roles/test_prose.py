import pytest
from gatedeck.core.verify.roles import prose

IN_SECTIONS = "## C1: depth helps\n\nVerdict: supported\n\n## C2\n\nVerdict: rejected"
IN_A_TABLE = (
    "| Claim | Verdict |\n|---|---|\n| C1 | not-supported |\n| C2 | supported |"
)


@pytest.mark.parametrize(
    ("report", "verdict"),
    [
        ("C1 is supported. C10 is rejected.", True),
        ("C1 is supported, but C2 is not supported.", True),
        ("C1 is not supported; C2 is supported.", False),
        ("**C1** is partially supported", False),
        ("C1 is falsified", False),
        (IN_SECTIONS, True),
        (IN_A_TABLE, False),
        ("C1 would be supported if it held.", None),
        ("C1 is not rejected.", None),
        ("C1 is supported.\n\nC1 is falsified.", None),
        ("C10 is supported.", None),
    ],
)
def test_verdicts_in_prose(report, verdict):
    sentences = prose.sentences_about(report, "C1")
    assert prose.stated_verdict(sentences, "C1") is verdict
