import pytest
from domains import RESULTS_TSV, log_status, loop_status, tsv
from gatedeck.core.loops.models import HIGHER, LOWER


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


FALLING = "metric status\n9 keep\n8 keep\n7 keep\n"


@pytest.mark.parametrize(
    "comment",
    [
        "# metric_direction: higher_is_better",
        "# direction=max",
        "# objective: maximize",
        "# lower_is_better: false",
        "# Higher is better",
    ],
)
def test_a_comment_states_the_direction(space, comment):
    space.write("results.tsv", f"{comment}\n{tsv(FALLING)}")
    loop = loop_status(space)
    assert loop["polarity"] == HIGHER
    assert loop["polarity_from"] == "stated"


def test_a_comment_names_the_metric(space):
    text = tsv("accuracy seconds status\n0.5 9 keep\n0.6 8 keep")
    space.write("results.tsv", f"# metric: seconds\n{text}")
    assert loop_status(space)["metric"] == "seconds"


def test_a_log_without_a_header_says_so(space):
    loop = log_status(space, "net 1.9 keep a\nnet 2.0 discard b\nnet 1.8 keep c")
    assert loop["best"] == 1.8
    assert loop["metric"] is None
    assert "the header is missing" in loop["doubts"]


def test_a_second_header_renames_the_cells_under_it(space):
    text = """commit loss status
              aaaaaaa 2.5 keep
              commit memory_gb loss status
              bbbbbbb 0.1 2.25 keep"""
    assert log_status(space, text)["best"] == 2.25


def test_rows_that_have_outgrown_their_header_are_a_guess(space):
    text = """loss status description
              2.5 11.5 keep a
              1.5 12.5 discard b
              2.25 11.5 keep c"""
    loop = log_status(space, text)
    assert loop["kept"] == 2
    assert loop["guessed"]


def test_tabs_that_echo_wrote_as_backslash_t(space):
    space.write("results.tsv", RESULTS_TSV + "abcdef0\\t1.125\\t2.0\\tkeep\\tlast\n")
    assert loop_status(space)["best"] == 1.125


@pytest.mark.parametrize("unit", ["%", "x", "ms", "/80"])
def test_a_unit_that_every_cell_has_is_dropped(space, unit):
    text = f"result status\n40{unit} keep\n0 crash\n62.5{unit} keep"
    assert log_status(space, text)["best"] == 62.5


def test_two_units_are_not_compared(space):
    space.write("results.tsv", tsv("latency status\n1.5 keep\n900ms keep\n2s discard"))
    problems = space.run("status", "--json").json["problems"]
    assert [problem["line"] for problem in problems] == [3, 4]
