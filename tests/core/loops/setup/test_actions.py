"""`gatedeck init --loop`."""

import pytest
from gatedeck.core.base.errors import Unchecked
from gatedeck.core.loops.models import HIGHER
from gatedeck.core.operations.init import SearchRequest, set_up_search
from helpers import OPERATOR

COMMANDS = ["--oracle", "sh train.sh", "--propose", "sh -c 'echo 2 > value'"]
INIT = ["init", "--loop", "score", "--higher", "--edit", "value", *COMMANDS]


def project(space, script='echo "score: $(cat value)"; echo seconds=3'):
    space.write("train.sh", script)
    space.write("value", "1")
    space.write(".gitignore", "data/\ncheckpoints/\ncache/\n")
    space.commit()
    return space


def test_two_commands_give_a_search_and_its_confirmation(space):
    project(space).write("program.md", "Go far.")
    space.write("staged", "mine")
    space.git("add", "staged")
    result = space.run(*INIT, "--commit")
    assert result.out.startswith("score = 1\n")
    assert space.git("show", "--name-only", "--format=").split() == [
        *("gatedeck.toml", "state/quality/score/baseline.json")
    ]
    assert space.git("diff", "--cached", "--name-only") == "staged"
    [loop] = space.status().loops
    assert loop.domain.baseline.protected == ("train.sh",)
    assert loop.domain.settings.goal == "program.md"
    summary = space.run("loop", "run", "score", "--max-cycles", 1, "--json").json
    assert summary["confirmation"]["verdict"] == "confirmed"
    assert space.status().attention == []


def test_without_a_proposer_it_is_set_up_for_an_agents_steps(space):
    result = project(space).run(*INIT[:-2], "--commit")
    assert "gatedeck loop step score" in result.err
    space.write("value", "2")
    assert space.run("loop", "step", "score", "--description", "more").code == 0


def test_it_runs_without_being_committed_and_keeps_an_existing_config(space):
    project(space).write("gatedeck.toml", "# mine\n[spend]\nhard_limit = 9\n")
    assert space.run(*INIT).code == 0
    assert space.read("gatedeck.toml").startswith("# mine\n[spend]\nhard_limit = 9\n")
    assert space.run("loop", "run", "score", "--max-cycles", 1, "--json").json[
        "commits"
    ]
    assert "set up already" in space.run(*INIT).err


def test_a_name_that_is_not_printed_gets_those_that_are(space):
    result = project(space, "echo acc: 0.9 loss=0.2").run(*INIT)
    assert result.code == 2
    assert "acc = 0.9, loss = 0.2" in result.err
    assert not space.exists("gatedeck.toml")
    assert space.status().loops == []


def test_it_links_what_the_oracle_misses_and_offers_the_rest(space):
    script = "set -e; cat data/train; cat cache/x; date > cache/y; echo score: 1"
    project(space, script)
    for name in ("data/train", "cache/x", "checkpoints/old"):
        space.write(name, "x\n")
    result = space.run(*INIT, "--json")
    setup = result.json
    assert "writes cache/y through a link" in result.err
    assert setup["settings"]["link"] == ["data", "cache"]
    assert setup["protected"] == ["train.sh", "data/**"]
    assert setup["not_linked"] == ["checkpoints"]


def test_a_folder_for_outputs_is_made_empty_and_not_linked(space):
    project(space, "echo score: 1 > checkpoints/last || exit 1")
    space.write("checkpoints/last", "mine")
    setup = space.run(*INIT, "--read", "checkpoints/last", "--json").json
    assert setup["settings"]["folders"] == ["checkpoints"]
    assert "link" not in setup["settings"]
    assert space.read("checkpoints/last") == "mine"


def test_a_folder_of_inputs_is_linked_though_an_empty_one_would_run(space):
    project(space, "cd data || exit 1; echo score: $(ls | wc -l)").write("data/x", "")
    setup = space.run(*INIT, "--json").json
    assert (setup["settings"]["link"], setup["value"]) == (["data"], 1)
    assert "folders" not in setup["settings"]


def test_nothing_is_linked_without_consent(space):
    project(space, "cat data/train").write("data/train", "score: 1")
    request = SearchRequest("score", HIGHER, ["sh", "train.sh"], ["value"], ["true"])
    with pytest.raises(Unchecked, match="--link"):
        set_up_search(space.workspace, OPERATOR, request, consent=lambda paths: False)


def test_a_metric_with_a_slash_gets_a_plain_name_and_may_be_in_a_file(space):
    project(space, r"printf 'step,val/acc\n1,0.5\n' > metrics.csv")
    arguments = ["--loop", "val/acc", "--higher", "--edit", "value", *COMMANDS]
    setup = space.run("init", *arguments, "--read", "metrics.csv", "--json").json
    assert (setup["domain"], setup["value"]) == ("val_acc", 0.5)
    assert not space.exists("metrics.csv")


def test_an_agent_gets_a_cap(space):
    project(space).run(*INIT[:-2], "--agent", "claude")
    assert space.workspace.config().loop("score").max_usd == 25


def test_a_cap_that_is_set_already_stays(space):
    project(space).run(*INIT[:-2], "--agent", "claude")
    config = space.read("gatedeck.toml")
    space.write("gatedeck.toml", config.replace("max_usd = 25", "max_usd = 5"))
    (space.root / "state/quality/score/baseline.json").unlink()
    assert space.run(*INIT[:-2], "--agent", "claude").code == 0
    assert space.workspace.config().loop("score").max_usd == 5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([*INIT, "--lower"], "--lower or --higher"),
        ([*INIT, "--agent", "claude"], "--agent NAME or --propose CMD"),
        (["init", "--oracle", "x"], "give --loop"),
        ([*INIT, "--oracle", "sh train.sh > log"], "sh -c"),
        ([*INIT, "--oracle", "A=1 sh train.sh"], "env A=1"),
        ([*INIT, "--oracle", "no-such-program"], "could not be started"),
        ([*INIT, "--protect", "value"], "no committed file"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_set_up(space, arguments, cause):
    result = project(space).run(*arguments)
    assert result.code == 2
    assert cause in result.err
    assert not space.exists("gatedeck.toml")


def test_a_folder_without_a_commit_is_told_what_to_do(space):
    assert "git init" in space.run(*INIT).err


@pytest.mark.parametrize(
    ("glob", "warning"),
    [
        ("eval/scroe.py", "--protect eval/scroe.py matches no file; correct it"),
        ("eval", "--protect eval matches no file; write eval/ for the folder"),
        ("eval/", None),
        ("Eval/*.py", None),
        ("data/*.csv", None),
    ],
)
def test_a_protected_glob_that_matches_nothing_is_named(space, glob, warning):
    space.write("eval/score.py", "")
    project(space).write("data/train.csv", "ignored by git")
    result = space.run(*INIT, "--protect", glob)
    assert result.code == 0
    if warning:
        assert warning in result.err
    else:
        assert "matches no file" not in result.err
