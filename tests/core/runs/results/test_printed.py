import pytest
from gatedeck.core.runs.results.printed import read_printed
from hypothesis import given
from hypothesis import strategies as st


@pytest.mark.parametrize(
    "output",
    [
        "loss: 0.25",
        "loss=0.25",
        "METRIC loss=0.25",
        "loss:          0.250000\r\npeak_mb: 3",
        "Loss = 2.5e-1",
        "loss: 0.9\nloss: nan\nloss: .25",
        "step 1 loss=0.9\rstep 2 loss=0.25, lr=0.1]",
        "{'loss': 0.25, 'epoch': 3}",
        '{"loss": "0.25"}',
        "loss=np.float64(0.25)",
        "loss: tensor(0.2500, device='cuda:0')",
        "\x1b[1mloss\x1b[0m: \x1b[32m0.25\x1b[0m",
        "The final loss: 0.25.",
        "loss: 0,25",
        "loss=0.25,acc=0.9",
        "loss: 0.25ms",
        "loss: 0.25\nval_loss: 0.9\ntrain/loss: 0.1\nloss_scale=8",
        "loss: 0.25\ntrain loss: 0.1",
        "test loss: 0.25\n[train] loss: 0.1",
        "Test loss: 0.25\nTrain: loss=0.1",
        "Train loss: 0.1, Test loss: 0.25",
        "2026-06-15 18:30:00,123 INFO loss: 0.25",
    ],
)
def test_the_last_value_is_read_however_it_is_printed(output):
    assert read_printed(output, "loss").value == 0.25


@pytest.mark.parametrize(
    ("output", "problem"),
    [
        ("loss: 0.25\nloss: nan", "loss is nan"),
        ("loss: 0.25\nloss: -inf", "loss is -inf"),
        ("loss: 0.25\nloss: None", "loss is None"),
        ("loss: 0.25\nloss: 45/50", "not a plain number"),
        ("loss: 1,234", "decimal or thousands"),
        ("loss: 1.5k", "not a plain number"),
        ("loss: 1.2.3", "not a plain number"),
        ("val_loss: 0.25", "has no loss; it has val_loss = 0.25"),
        ("train loss: 0.25", "has no loss; it has train_loss = 0.25"),
        ("val loss: 0.2, test loss: 0.3", "val_loss = 0.2, test_loss = 0.3"),
        ("loss:\n3 epochs", "no named number"),
    ],
)
def test_a_doubtful_value_is_named_and_no_earlier_one_stands_in(output, problem):
    result = read_printed(output, "loss")
    assert result.value is None
    assert problem in result.problem


@pytest.mark.parametrize("printed", ["val_loss", "Val Loss", "val-loss"])
def test_a_name_of_two_words_may_be_spelt_in_any_way(printed):
    assert read_printed(f"loss: 9, {printed}: 0.5", "val_loss").value == 0.5


def test_the_other_numbers_are_kept_without_a_secret(monkeypatch, secret):
    monkeypatch.setenv("SOME_TOKEN", "31415926535897932")
    output = "seconds: 3\nloss=1 token=31415926535897932\nseconds: 300.1"
    assert read_printed(output, "loss").numbers == {"loss": 1, "seconds": 300.1}


@pytest.mark.slow
@given(
    st.floats(allow_nan=False, allow_infinity=False), st.text(), st.sampled_from(":=")
)
def test_any_number_is_read_back_after_any_text(value, noise, separator):
    output = f"{noise}\nval/f1@5{separator} {value!r}\n"
    assert read_printed(output, "val/f1@5").value == value
