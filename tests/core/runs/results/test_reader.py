import json

import pytest
from gatedeck.core.base.process import CommandResult
from gatedeck.core.runs.results.reader import ResultReader

LIGHTNING = (
    "epoch,step,train_loss,val_loss\n0,49,0.9,\n0,49,,0.5\n1,99,,0.25\n1,99,0.1,\n"
)
TRAINER_STATE = {
    "best_metric": None,
    "log_history": [{"eval_loss": 0.5}, {"eval_loss": 0.25}, {"train_runtime": 3}],
}


def read_after_writing(space, place, name, files):
    reader = ResultReader(space.root, place)
    space.tick()
    for path, content in files.items():
        space.write(path, content)
        space.tick()
    return reader.read(name, CommandResult(0, ""))


@pytest.mark.parametrize(
    ("file", "content", "name"),
    [
        ("metrics.csv", LIGHTNING, "val_loss"),
        ("metrics.csv", LIGHTNING.replace("\n", "\r\n").encode("utf-16"), "val_loss"),
        ("metrics.csv", "Run 3\n\nEpoch;Val Loss\n1;0,5\n2;0,25\n", "val_loss"),
        ("metrics.csv", "val_loss\n0.5\n0.25\n", "val_loss"),
        ("metrics.csv", "\n\nval_loss\n\n0.5\n0.25\n", "val_loss"),
        ("metrics.csv", "metric,value\nacc,0.9\nval_loss,0.25\n", "val_loss"),
        ("metrics.csv", ",val/loss\n0,0.25\n", "val/loss"),
        ("metrics.tsv", "step\tloss\n1\t0.25\n", "loss"),
        ("state.json", TRAINER_STATE, "log_history.-1.eval_loss"),
        ("state.json", TRAINER_STATE, "log_history.-2.eval_loss"),
        ("state.json", TRAINER_STATE, "log_history.1.eval_loss"),
        ("state.json", TRAINER_STATE, "eval_loss"),
        ("history.json", {"val_loss": [0.5, 0.25]}, "val_loss"),
        ("result.json", {"Test": {"Loss": "0.25"}, "train": {"loss": 1}}, "test.loss"),
        ("report.json", {"0": {"f1": 0.5}, "1": {"f1": 0.25}, "2": {"f1": 1}}, "1.f1"),
        ("log.jsonl", '{"loss": 0.5}\n\n{"loss": 0.25}\n{"done": 1}', "loss"),
        ("run.log", "loss: 0.5\nloss: 0.25\n", "loss"),
    ],
)
def test_the_last_value_is_read_from_a_file_that_trainers_write(
    space, file, content, name
):
    assert read_after_writing(space, file, name, {file: content}).value == 0.25


@pytest.mark.parametrize(
    ("file", "content", "problem"),
    [
        ("m.csv", "step,loss\n1,0.5\n2,nan\n", "loss is nan"),
        ("m.csv", "step,loss\n1,0,25\n", "m.csv:2: has more cells"),
        ("m.csv", "step,acc\n1,0.5\n", "has no loss; it has step = 1, acc = 0.5"),
        (
            "m.csv",
            "loss,step\n0.5,1\nstep,loss\n2,0.3\n",
            "m.csv:3: has its columns in",
        ),
        ("m.json", '{"loss": NaN}', "loss is NaN"),
        ("m.json", {"loss": [0.5, None]}, "loss is null"),
        ("m.json", '{"loss": 0.', "m.json:1: is not valid JSON"),
        ("m.json", {"train": {"loss": 1}, "val": {"loss": 2}}, "train.loss, val.loss"),
        ("m.json", {"0": {"loss": 1}, "1": {"loss": 2}}, "0.loss, 1.loss"),
        ("m.jsonl", '{"loss": 0.5}\n{"loss": 0.', "m.jsonl:2"),
    ],
)
def test_a_doubtful_file_is_named_with_the_cause(space, file, content, problem):
    result = read_after_writing(space, file, "loss", {file: content})
    assert result.value is None
    assert problem in result.problem


def test_a_file_that_an_earlier_run_left_does_not_count(space):
    space.write("m.json", {"loss": 1})
    result = read_after_writing(space, "m.json", "loss", {})
    assert result.problem == "it did not write m.json"


def test_a_file_that_is_written_again_with_the_same_content_counts(space):
    space.write("m.csv", LIGHTNING)
    assert read_after_writing(space, "m.csv", "val_loss", {"m.csv": LIGHTNING}).value


def test_of_a_file_that_was_added_to_only_the_new_lines_count(space):
    space.write("m.csv", LIGHTNING)
    grown = {"m.csv": LIGHTNING + "0,49,0.8,\n"}
    assert read_after_writing(space, "m.csv", "val_loss", grown).value is None


@pytest.mark.parametrize(("added", "value"), [("\nlr: 3", None), ("5\n", 0.25)])
def test_a_last_line_without_an_end_counts_only_if_it_grew(space, added, value):
    space.write("m.txt", "loss: 0.2")
    grown = {"m.txt": "loss: 0.2" + added}
    assert read_after_writing(space, "m.txt", "loss", grown).value == value


def test_of_a_glob_the_newest_file_that_has_the_number_counts(space):
    space.write("logs/version_9/m.json", {"loss": 9})
    files = {
        "logs/version_10/m.json": {"loss": 2},
        "logs/version_11/m.json": {"loss": 1},
        "logs/version_12/m.json": json.dumps({"lr": 1}),
    }
    assert read_after_writing(space, "logs/*/m.json", "loss", files).value == 1


@pytest.mark.parametrize(("stdout", "value"), [("loss: 1", 1), ("done", 2)])
def test_stderr_counts_only_if_stdout_has_none(space, stdout, value):
    outcome = CommandResult(0, "", stdout=stdout, stderr="loss=2")
    assert ResultReader(space.root, "stdout").read("loss", outcome).value == value
