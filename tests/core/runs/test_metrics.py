"""Progress and curves, from logs in the formats that trainers print."""

import json

import pytest
from gatedeck.core.runs.metrics import RunProgress, read_curves, read_progress
from hypothesis import given
from hypothesis import strategies as st

LOGS = {
    "tqdm": """\
Training:   9%|▉         | 9/100 [00:01<00:10,  8.91it/s, loss=0.912, lr=1e-3]\r\
Training:  45%|████▌     | 45/100 [00:05<00:06,  8.95it/s, loss=0.5, lr=5e-4]
""",
    "keras 2": """\
Epoch 1/10
1875/1875 [==============================] - 5s 2ms/step - loss: 0.2961 - val_loss: 0.14
Epoch 2/10
1875/1875 [==============================] - 4s 2ms/step - loss: 0.1412 - val_loss: 0.09
Epoch 3/10
  30/1875 [..............................] - ETA: 1:03 - loss: 9.1e-04
""",
    "keras 3": """\
Epoch 1/5
\x1b[1m422/422\x1b[0m \x1b[32m━━━━\x1b[0m \x1b[1m7s\x1b[0m 9ms/step - accuracy: 0.76
Epoch 2/5
\x1b[1m422/422\x1b[0m \x1b[32m━━━━\x1b[0m \x1b[1m1s\x1b[0m 2ms/step - accuracy: 0.96
""",
    "hugging face": """\
{'loss': 0.6931, 'grad_norm': 1.25, 'learning_rate': 4.5e-05, 'epoch': 0.5}
 17%|█▋        | 500/3000 [01:02<05:10,  8.05it/s]
{'eval_loss': 0.61, 'eval_runtime': 2.5, 'epoch': 0.5}
{'loss': 0.41, 'grad_norm': nan, 'learning_rate': 4e-05, 'epoch': 1.0}
 33%|███▎      | 1000/3000 [02:04<04:08,  8.05it/s]
""",
    "lightning": """\
Epoch 0: 100%|██████████| 938/938 [00:10<00:00, 91.2it/s, v_num=3, train_loss=0.310]
Validation DataLoader 0:  50%|█████     | 5/10 [00:00<00:00, 99.1it/s]
Epoch 1:  48%|████▊     | 450/938 [00:05<00:05, 90.0it/s, v_num=3, train_loss=0.120]
""",
    "nanogpt": """\
step 0: train loss 4.2874, val loss 4.2823
iter 0: loss 4.2649, time 9512.33ms, mfu -100.00%
iter 10: loss 2.3, time 12ms, mfu 3.52%
step 250: train loss 1.9635, val loss 2.0674
saving checkpoint to out-shakespeare-char
""",
    "json lines": """\
{"step": 1, "train/loss": 2.5, "recall@5": 0.25, "time": "2026-01-02T03:04:05"}
{"step":2,"train/loss":NaN,"recall@5":0.5,"time":"2026-01-02T03:04:06"}
{"step": 3, "train/loss": Infinity}
""",
}
PROGRESS = {
    "tqdm": RunProgress(45, 100, ""),
    "keras 2": RunProgress(3, 10, "epoch"),
    "keras 3": RunProgress(2, 5, "epoch"),
    "hugging face": RunProgress(1000, 3000, ""),
    "lightning": RunProgress(450, 938, ""),
    "nanogpt": None,
    "json lines": None,
}
CURVES = {
    "tqdm": {"loss": [0.912, 0.5], "lr": [0.001, 0.0005]},
    "keras 2": {"loss": [0.2961, 0.1412, 0.00091], "val_loss": [0.14, 0.09]},
    "keras 3": {"accuracy": [0.76, 0.96]},
    "hugging face": {
        "loss": [0.6931, 0.41],
        "grad_norm": [1.25, None],
        "learning_rate": [4.5e-05, 4e-05],
    },
    "lightning": {"train_loss": [0.31, 0.12]},
    "nanogpt": {
        "train loss": [4.2874, 1.9635],
        "val loss": [4.2823, 2.0674],
        "loss": [4.2649, 2.3],
        "mfu": [-100, 3.52],
    },
    "json lines": {"train/loss": [2.5, None, None], "recall@5": [0.25, 0.5]},
}
FINITE = st.floats(allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize("trainer", LOGS)
def test_the_progress_of_a_trainer(trainer):
    assert read_progress(LOGS[trainer].splitlines()) == PROGRESS[trainer]


@pytest.mark.parametrize("trainer", LOGS)
def test_the_curves_of_a_trainer(trainer):
    assert read_curves(LOGS[trainer].splitlines()) == CURVES[trainer]


@pytest.mark.parametrize(
    ("line", "progress"),
    [
        ("step 3 of 10", RunProgress(3, 10, "step")),
        ("[ 3/10] building", RunProgress(3, 10, "")),
        ("Epoch [2/5], Step [100/600], Loss: 0.31", RunProgress(2, 5, "epoch")),
        ("step 11/10", None),
        ("step 0/0", None),
        ("[01/02/2026] started", None),
        ("saved to runs/3/10", None),
    ],
)
def test_what_counts_as_progress(line, progress):
    assert read_progress([line]) == progress


def test_an_epoch_outranks_the_later_steps_within_it():
    lines = ["epoch 1/5", "epoch 2/5", "step 90/100"]
    assert read_progress(lines) == RunProgress(2, 5, "epoch")


def test_the_time_left_assumes_an_even_pace():
    assert RunProgress(2, 10, "").seconds_left(30) == 120


def test_the_time_left_is_unknown_before_the_first_step():
    assert RunProgress(0, 10, "").seconds_left(30) is None


@pytest.mark.parametrize("word", ["nan", "NaN", "inf", "-inf", "-Infinity", "1e999"])
def test_a_value_that_is_not_finite_is_a_gap(word):
    assert read_curves(["loss=0.5", f"loss={word}"]) == {"loss": [0.5, None]}


@pytest.mark.parametrize(
    "line",
    [
        "took 3 tries",
        "started: 12:30:05",
        "date: 2026-01-02",
        "torch 2.1.0",
        "global_step=40",
        "Train Epoch: 3",
        "mode: inference",
    ],
)
def test_what_is_no_curve(line):
    assert read_curves([line, line]) == {}


def test_a_number_that_is_printed_once_is_no_curve():
    assert read_curves(["lr=0.1 loss=2", "loss=1"]) == {"loss": [2, 1]}


def test_a_log_of_endless_names_keeps_the_first_fifty():
    line = " ".join(f"layer{number}=1" for number in range(80))
    assert list(read_curves([line, line])) == [f"layer{each}" for each in range(50)]


@given(
    st.lists(FINITE, min_size=2, max_size=5),
    st.sampled_from(["loss={}", "a - loss: {} - b", "{{'loss': {}}}", "loss {}, b"]),
)
def test_any_number_is_read_back_exactly(values, template):
    lines = [template.format(json.dumps(value)) for value in values]
    assert read_curves(lines) == {"loss": values}


@given(st.integers(0, 10**6), st.integers(1, 10**6))
def test_any_count_is_read_back_from_a_progress_bar(done, left):
    line = f" 50%|█████     | {done}/{done + left} [00:05<00:06,  8.95it/s]"
    assert read_progress([line]) == RunProgress(done, done + left, "")
