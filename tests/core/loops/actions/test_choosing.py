import tomllib

import pytest
from domains import RESULTS_TSV
from gatedeck.core.base.errors import Refused
from gatedeck.core.operations.loops import choose_metric
from helpers import AGENT, VIEWER

CHOOSE = ("loop", "metric", "results", "memory_gb", "--lower")


@pytest.fixture(autouse=True)
def _log(space):
    space.write("results.tsv", RESULTS_TSV)


@pytest.mark.parametrize(
    "before",
    [
        "# mine\n[loops.results]\nmetric = 'val_bpb'  # was\n[verify]\nthreshold = 0.9\n",
        "# mine\n[loops.other]\nscale = 2\n[verify]\nthreshold = 0.9\n",
        "# mine\nloops.results.scale = 2\n[verify]\nthreshold = 0.9\n",
        "# mine\nloops = { other = { scale = 2 } }\n[verify]\nthreshold = 0.9\n",
    ],
)
def test_the_rest_of_the_config_stays(space, before):
    space.write("gatedeck.toml", before)
    assert space.run(*CHOOSE).code == 0
    expected = tomllib.loads(before)
    table = expected["loops"].setdefault("results", {})
    table.update(metric="memory_gb", polarity="lower-is-better")
    assert tomllib.loads(space.read("gatedeck.toml")) == expected
    assert space.read("gatedeck.toml").startswith("# mine\n")


def test_a_config_with_a_mistake_is_left_alone(space):
    space.write("gatedeck.toml", "[loops")
    assert space.run(*CHOOSE).code == 2
    assert space.read("gatedeck.toml") == "[loops"


@pytest.mark.parametrize(
    "choice", [["nothing"], ["val_bpb", "--status-column", "nothing"]]
)
def test_an_unknown_column_is_refused(space, choice):
    result = space.run("loop", "metric", "results", *choice)
    assert result.code == 2
    assert "val_bpb, memory_gb" in result.err
    assert not space.exists("gatedeck.toml")


@pytest.mark.parametrize("actor", [AGENT, VIEWER])
def test_only_the_operator_chooses(space, actor):
    with pytest.raises(Refused):
        choose_metric(space.workspace, actor, "results", "memory_gb")


def test_the_candidates_are_listed(space):
    listed = space.run("loop", "metric", "results", "--json").json
    assert [each["column"] for each in listed] == ["val_bpb", "memory_gb"]
