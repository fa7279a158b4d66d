"""Finding the line that a citation means."""

import json

import pytest
from gatedeck.core.base.files.places import line_of
from hypothesis import given
from hypothesis import strategies as st

AUDIT = """\
{
  "note": "status: \\"fine\\" ], {",
  "checks": [
    {"name": "leak",
     "status": "pass"},
    {"name": "scope",
     "status": "warn"}
  ],
  "status": "warn",
  "grid": [[1, 2],
           [3,
            4]],
  "dose": {"0.5": {
    "mean": 7}},
  "caf\\u00e9": 1
}
"""
REPORT = """\
# Report

C2 was deferred at first.

| Claim | Robustness | State |
|---|---|---|
| C10 | 0.5 | FAIL, unlike C1 |
| C1 | 1.0 | PASS |

## C1
**Main verdict**: supported

## C2
**Main verdict**: not supported
"""
CITED = "the cited value"
# Without dots and brackets, which would let two places have one path.
KEYS = st.text('aAb_ "\\:,{}é\n0', min_size=1, max_size=3)
SCALARS = st.none() | st.booleans() | st.floats() | st.text('a"\\:,[]{}\n', max_size=5)
VALUES = st.recursive(
    SCALARS,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3)
    ),
    max_leaves=6,
)


@st.composite
def documents_with_a_cited_value(draw):
    """JSON that holds CITED once, among other values, and the path to it."""
    document = CITED
    path = []
    for _ in range(draw(st.integers(1, 4))):
        if draw(st.booleans()):
            container = draw(st.lists(VALUES, max_size=3))
            step = draw(st.integers(0, len(container)))
            container.insert(step, document)
        else:
            container = draw(st.dictionaries(KEYS, VALUES, min_size=1, max_size=4))
            step = draw(st.sampled_from(list(container)))
            container[step] = document
        document = container
        path.insert(0, str(step))
    return document, ".".join(path)


@given(documents_with_a_cited_value(), st.sampled_from([0, 2, "\t"]), st.booleans())
def test_any_path_leads_to_the_line_of_its_value(cited, indent, ensure_ascii):
    document, path = cited
    text = json.dumps(document, indent=indent, ensure_ascii=ensure_ascii)
    assert CITED in text.split("\n")[line_of(text, path) - 1]


@given(st.text('{}[]":,\\ \na1|#'), st.text("a1.[] ", max_size=5))
def test_a_line_that_is_found_in_any_text_exists(text, field):
    assert line_of(text, field) in (None, *range(1, text.count("\n") + 2))


@pytest.mark.parametrize(
    ("field", "line"),
    [
        ("checks", 3),
        ("checks.0.status", 5),
        ("checks.1.status", 7),
        ("checks[1].status", 7),
        ("CHECKS.1.Name", 6),
        ("grid.1.1", 12),
        ("dose.0.5.mean", 14),
        ("café", 15),
        ("absent", None),
    ],
)
def test_a_path_in_json(field, line):
    assert line_of(AUDIT, field) == line


def test_a_whole_path_wins_over_an_earlier_key_of_the_same_name():
    assert line_of(AUDIT, "status") == 9


def test_the_end_of_a_path_means_the_first_place_that_ends_so():
    assert line_of(AUDIT, "name") == 4


def test_a_key_that_is_written_twice_means_the_first():
    assert line_of('{\n"gain": 1,\n"gain": 1\n}', "gain") == 2


def test_keys_that_differ_only_in_case_are_told_apart():
    assert line_of('{\n"N": 500,\n"n": 30\n}', "n") == 3


def test_a_key_may_have_brackets_of_its_own():
    text = '{\n"note": "layer 3",\n"layer[3]": 0.5\n}'
    assert line_of(text, "layer[3]") == 3


def test_json_that_is_cut_off_still_has_places():
    cut_off, _, _ = AUDIT.partition('"warn"}')
    assert line_of(cut_off + '"wa', "checks.1.name") == 6


def test_a_line_number_is_taken_at_its_word():
    assert line_of(REPORT, "line 12") == 12


@pytest.mark.parametrize(
    ("field", "subject", "line"),
    [
        ("table column State", "C1", 8),
        ("table column State", "C10", 7),
        ("table column State", "C7", 5),
        ("table column Cost", "C1", None),
        ("main_verdict", "", 11),
        ("main_verdict", "C1", 11),
        ("main_verdict", "C2", 14),
        ("claims.C2.main_verdict", "C2", 14),
        ("absent", "C2", 13),
        ("", "C2", 13),
        ("", "", None),
    ],
)
def test_a_place_in_markdown(field, subject, line):
    assert line_of(REPORT, field, subject) == line


def test_a_row_is_not_looked_for_below_its_table():
    assert line_of(REPORT, "table column State", "C2") == 5


def test_a_row_is_found_in_a_later_table_with_the_column():
    text = REPORT + "\n| Claim | State |\n|---|---|\n| C2 | FAIL |\n"
    assert line_of(text, "table column State", "C2") == 18


def test_markdown_that_starts_with_a_link_is_not_taken_for_json():
    assert line_of("[Home](a.md)\n\nState: PASS\n", "state") == 3
