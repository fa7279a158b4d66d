import pytest
from domains import RESULTS_TSV, loop_status
from gatedeck.core.loops.models import LOWER


def with_step_column(text):
    header, *rows = text.splitlines()
    numbered = [f"{number}\t{row}" for number, row in enumerate(rows, start=1)]
    return "\n".join([f"step\t{header}", *numbered])


SHAPES = {
    "usual": RESULTS_TSV,
    "under a title": "My experiments\n\n" + RESULTS_TSV,
    "decimal commas": RESULTS_TSV.replace("\t", ";").replace(".", ","),
    "capitals": RESULTS_TSV.upper(),
    "csv": RESULTS_TSV.replace("\t", ",").replace('says "x', '"says ""x"'),
    "a counter first": with_step_column(RESULTS_TSV),
}


@pytest.mark.parametrize("text", SHAPES.values(), ids=SHAPES)
def test_results_tsv_in_other_shapes(space, text):
    space.write("results.tsv", text)
    loop = loop_status(space)
    assert loop["metric"] == "val_bpb"
    assert loop["cycles"] == 3
    assert loop["measurements"] == 2
    assert loop["best"] == 1.25
    assert loop["polarity"] == LOWER


def test_an_ambiguous_number_is_not_guessed(space):
    space.write("results.tsv", RESULTS_TSV.replace("1.25", "1,250"))
    (problem,) = space.run("status", "--json").json["problems"]
    assert problem["line"] == 4
    assert "decimal" in problem["message"]


def test_polarity_may_be_unknown(space):
    space.write("results.tsv", "commit\tzeta\tstatus\nabc\t3\tkeep\n")
    loop = loop_status(space)
    assert loop["polarity"] == "unknown"
    assert loop["best"] is None
