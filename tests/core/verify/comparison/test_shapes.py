import pytest
from comparisons import compared, shown

SWEEPS = {
    "a map": {
        "r.json": {"by": {"0.5": {"gain": 1.5, "gap": 3}, "4": {"gain": 2.5, "gap": 4}}}
    },
    "a list": {
        "r.json": {"by": [{"dose": 0.5, "gain": 1.5}, {"dose": 4, "gain": 2.5}]}
    },
    "CSV": {"r.csv": "dose,gain\n0.5,1.5\n4,2.5\n"},
    "JSON Lines": {"r.jsonl": '{"dose": 0.5, "gain": 1.5}\n{"dose": 4, "gain": 2.5}\n'},
    "a curve": {"r.json": {"gain": {"0.5": 1.5, "4": 2.5, "8": 3.5}}},
}


@pytest.mark.parametrize("files", SWEEPS.values(), ids=SWEEPS)
def test_like_records_with_numbers_for_keys_are_a_sweep(space, files):
    cells = {
        (row["place"]["row"], row["place"]["column"]): row["value"]
        for row in compared(space, files).values()
    }
    assert cells["0.5", "gain"] == 1.5
    assert cells["4", "gain"] == 2.5
    assert "sweep of" in space.run("claims", "--metrics").out


def test_unlike_records_are_no_table(space):
    rows = compared(space, {"r.json": {"a": {"gain": 1.5}, "b": {"gap": 2.5}}})
    assert [row["place"] for row in rows.values()] == [None, None]


def test_a_record_for_each_item_is_folded_away(space):
    lines = "".join(f"{item},0.5\n" for item in range(500))
    assert shown(compared(space, {"r.csv": f"item,gain\n{lines}"})) == []


@pytest.mark.parametrize(
    ("result", "text"),
    [
        ({"gain_mean": 0.5, "gain_std": 0.125}, "0.5 ± 0.12"),
        ({"gain": {"mean": 0.5, "sd": 0.25}}, "0.5 ± 0.25"),
        ({"gain": 0.5, "ci_low": 0.25, "ci_high": 0.75}, "0.5 [0.25, 0.75]"),
        ({"gain": 0.5, "gain_ci95": [0.25, 0.75]}, "0.5 [0.25, 0.75]"),
    ],
)
def test_a_value_and_its_spread_are_one_entry(space, result, text):
    assert len(shown(compared(space, {"r.json": result}))) == 1
    assert text in space.run("claims", "--metrics").out


def test_an_interval_that_encloses_two_values_is_given_to_neither(space):
    rows = compared(space, {"r.json": {"gain": 0.5, "gap": 0.6, "ci": [0.25, 0.75]}})
    assert rows["gain"]["interval"] is None
    assert len(shown(rows)) == 4
