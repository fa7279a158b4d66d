import pytest
from gatedeck.core.base.errors import FileError
from gatedeck.core.base.files.read import MAX_DEPTH, parse_json
from gatedeck.core.base.nested import keys_within, outline, texts_within
from gatedeck.core.base.values import leaves
from hypothesis import given
from hypothesis import strategies as st

DOCUMENTS = st.recursive(
    st.none() | st.integers() | st.text("xy", max_size=2),
    lambda inner: st.lists(inner) | st.dictionaries(st.text("ab", min_size=1), inner),
)
RAW_OUTPUT = {
    "numbers": list(range(5000)),
    "records": [{"loss": n, "logits": [1, 2]} for n in range(5000)],
    "records by id": {f"q{n}": {"loss": n} for n in range(5000)},
    "a matrix": [list(range(100))] * 100,
}


@given(DOCUMENTS)
def test_the_walks_in_bulk_find_what_a_plain_walk_finds(document):
    scalars = dict(leaves(document))
    texts = {value for value in scalars.values() if isinstance(value, str)}
    keys = {step for path in scalars for step in path.split(".") if step.isalpha()}
    assert texts_within(document) == texts
    assert keys_within(document) >= keys


@given(DOCUMENTS, st.integers(1, 20))
def test_an_outline_invents_nothing(document, most_values):
    part = dict(leaves(outline(document, most_values)))
    assert part.items() <= dict(leaves(document)).items()


@pytest.mark.parametrize("raw", RAW_OUTPUT.values(), ids=RAW_OUTPUT)
def test_an_outline_keeps_a_summary_that_follows_the_raw_output(raw):
    part = outline({"raw": raw, "metrics": {"gain": 0.5}}, 1000)
    assert part["metrics"] == {"gain": 0.5}
    assert 200 < len(list(leaves(part))) <= 1000


def test_a_document_that_is_small_enough_is_its_own_outline():
    document = {"a": list(range(500)), "b": list(range(499))}
    assert outline(document, 1000) is document


@pytest.mark.parametrize("innermost", ["1", "[]", "{}"])
def test_the_limit_of_nesting_is_exact(innermost, tmp_path):
    def nested(depth):
        return "[[]," + "[" * (depth - 1) + innermost + "]" * depth

    assert parse_json(nested(MAX_DEPTH), tmp_path)
    with pytest.raises(FileError, match="nested over"):
        parse_json(nested(MAX_DEPTH + 1), tmp_path)
