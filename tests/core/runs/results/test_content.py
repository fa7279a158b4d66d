"""All of a script's results as one document, and what a criterion finds in it."""

import pytest
from gatedeck.core.runs.results.content import read_content
from gatedeck.core.runs.results.files import read_result_file
from gatedeck.core.verify.criteria.models import CriterionError
from gatedeck.core.verify.criteria.rules import evaluate
from hypothesis import given
from hypothesis import strategies as st

BY_ARM = "arm,seed,acc\nours,1,0.8\nbase,1,0.5\nours,2,0.9\nbase,2,0.7\n"
BY_EPOCH = "epoch,step,Val Loss,train_loss\n0,1,,9\n0,1,3,\n1,2,1,\n2,3,2,\n2,3,,7\n"


def holds(tmp_path, text, criterion, name="m.csv"):
    (tmp_path / name).write_text(text)
    return evaluate(criterion, read_content(tmp_path / name, ["acc", "val_loss"])).met


@pytest.mark.parametrize(
    ("text", "criterion"),
    [
        (BY_EPOCH, "val_loss == 2 and train_loss == 7"),
        (BY_EPOCH, "val_loss[-2] == 1 and val_loss[0] == 3 and min(val_loss) == 1"),
        (BY_ARM, "ours.acc - base.acc == 0.25"),
        (BY_ARM.replace("ours,2", "Ours.,2"), "ours.acc == 0.85"),
        ("Run 7, final\n\nacc,\n0.5,\n", "acc == 0.5"),
        (BY_ARM, "min(ours.acc) == 0.8"),
        ("seed,epoch,acc\n1,1,0\n1,2,0.25\n2,1,0\n2,2,0.75\n", "acc == 0.5"),
        (
            "seed,epoch,acc\n1,1,0\n1,2,0.25\n2,1,0.5\n2,2,0.75\n",
            "acc[-1] == 0.5 and acc[0] == 0.25 and max(acc) == 0.5",
        ),
        ("trial,acc\n1,0.25\n2,0.75\n", "acc == 0.5"),
        ("fold,acc\n1,0.25\n2,0.75\nmean,0.5\nstd,0.3\n", "mean.acc == 0.5"),
        ("metric,value\nacc,0.5\nF1,0.25\n", "acc - f1 == 0.25"),
        ("checkpoint;acc\na.pt;0,1\nb.pt;0,5\n", "acc == 0.5"),
        (",acc\n0,0.1\n1,0.5\n", "acc == 0.5"),
    ],
)
def test_what_a_name_means_in_a_table(tmp_path, text, criterion):
    assert holds(tmp_path, text, criterion)


@pytest.mark.parametrize(
    ("text", "criterion", "cause"),
    [
        (BY_ARM, "acc > 0", "could be ours.acc, base.acc"),
        ("epoch,acc\n1,0.9\n2,nan\n", "acc > 0", "no finite number"),
        ("seed,acc\n1,nan\n2,0.9\n", "acc > 0", "no finite number"),
        ("seed,acc\n1,\n2,0.9\n3,0.8\n", "acc > 0", "no finite number"),
        ("seed,acc\n1,0\n1,0.5\n2,0.9\n", "acc[-1] > 0", "another number of rows"),
        ("step,acc\n" + "1,2\n" * 10_001, "max(acc) > 0", "over 10,000 rows"),
    ],
    ids=["arms", "last NaN", "a NaN seed", "an empty seed", "uneven seeds", "too long"],
)
def test_what_would_be_a_guess_is_refused(tmp_path, text, criterion, cause):
    with pytest.raises(CriterionError, match=cause):
        holds(tmp_path, text, criterion)


@pytest.mark.parametrize(
    ("output", "criterion"),
    [
        (
            "Ours: acc=0.5 val_loss=1\nBaseline: acc=0.9 val_loss=2",
            "ours.acc == 0.5 and baseline.val_loss == 2",
        ),
        ("loading\nmodel=ours acc=0.5\nmodel=base acc=0.9", "ours.acc == 0.5"),
        ("[knn] test acc: 0.5\n[svm] test acc: 0.9", "knn.acc == 0.5"),
        ("seed 1 acc: 0.25\nseed 2 acc: 0.75", "acc == 0.5"),
        (
            "Epoch 1: acc=0.1\nEpoch 2: acc=0.2\nFinal test acc: 0.5\nDone, acc=0.5",
            "acc == 0.5",
        ),
        ("INFO best acc=0.9\nINFO final acc=0.5", "acc == 0.5"),
    ],
)
def test_what_a_name_means_in_an_output(tmp_path, output, criterion):
    assert holds(tmp_path, output, criterion, "m.log")


def test_a_line_of_settings_does_not_hide_the_arms(tmp_path):
    lines = '{"lr": 1}\n{"arm": "ours", "acc": 0.5}\n{"arm": "base", "acc": 0.9}\n'
    assert holds(tmp_path, lines, "ours.acc == 0.5 and lr == 1", "m.jsonl")


def test_the_last_arm_that_is_printed_is_not_the_result(tmp_path):
    with pytest.raises(CriterionError, match=r"could be ours\.acc, baseline\.acc"):
        holds(tmp_path, "Ours: acc=0.5\nBaseline: acc=0.9", "acc > 0.8", "m.log")


@given(
    st.lists(st.floats(-9, 9), min_size=1, max_size=5),
    st.sampled_from(["csv", "jsonl", "log"]),
)
def test_a_verification_reads_the_value_that_a_search_reads(
    tmp_path_factory, values, suffix
):
    line = {
        "csv": "{},{}\n",
        "jsonl": '{{"step": {}, "loss": {}}}\n',
        "log": "step {} loss: {}\n",
    }
    header = "step,loss\n" if suffix == "csv" else ""
    path = tmp_path_factory.mktemp("results") / f"m.{suffix}"
    path.write_text(
        header + "".join(line[suffix].format(*row) for row in enumerate(values))
    )
    assert read_content(path, ["loss"])["loss"] == values[-1]
    assert read_result_file(path, "loss").value == values[-1]
