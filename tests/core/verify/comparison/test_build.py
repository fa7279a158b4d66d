from comparisons import VARIANT, compared, shown
from gatedeck.store.index import Index
from helpers import foreign_claim


def test_raw_metrics_keep_their_precision(space):
    foreign_claim(space, variants=[None])
    first = space.run("claims", "C1", "--metrics", "--json").json[0]
    assert first["name"] == "accuracy"
    assert first["value"] == 0.123456789012
    assert first["main"] == 0.5


def test_numbers_come_from_every_kind_of_file(space):
    audit = {
        "overall_verdict": "pass",
        "robustness": 1.0,
        "macro_gain": 0.25,
        "checks": {"sweep": {"grid_step": 0.5}, "key_metrics": {"lift": 2.5}},
    }
    space.write("verify/C1_first/variant_audit/EXPERIMENT_AUDIT.json", audit)
    files = {
        "verdict.json": {"claim_supported": 1, "rho": 0.5},
        "last.jsonl": '{"drift": 0.125}\n',
        "totals.csv": "gap;yield\r\n0,75;3\r\n".encode("utf-16"),
        "cost.json": {"gpu_hours": 3},
    }
    expected = {"rho", "drift", "gap", "yield", "macro_gain", "checks.key_metrics.lift"}
    assert set(shown(compared(space, files))) == expected


def test_an_unreadable_file_hides_no_other(space):
    rows = compared(space, {"a.json": "{cut", "b.json": {"gain": 0.5}})
    assert "line 1" in rows["(unreadable)"]["value"]
    assert shown(rows) == ["(unreadable)", "gain"]


def test_a_huge_file_is_cut_and_crowds_out_no_summary(space):
    files = {"all.json": {"loss": [0.123456789] * 30_000}, "z.json": {"gain": 0.5}}
    assert shown(compared(space, files)) == ["(cut)", "gain"]


def test_the_text_pins_the_main_sentence_and_has_variants_as_columns(space):
    space.write(f"{VARIANT[:-1]}1/result.json", {"gain": -0.25})
    compared(space, {"result.json": {"gain": 0.5, "main_gain": 0.75, "seed": 3}}, "up")
    lines = [line.split() for line in space.run("claims", "--metrics").out.splitlines()]
    assert ["Main", "up"] in lines
    assert ["main", "model-swap-0", "model-swap-1"] in lines
    assert ["gain", "0.75", "0.5", "(-0.25)", "-0.25"] in lines
    assert not any("seed" in line for line in lines)
    assert "seed" in space.run("claims", "--metrics", "--all").out


def test_sql_has_the_same_comparison_and_follows_the_files(space):
    compared(space, {"result.json": {"gain": 0.5, "main_gain": -0.25}})
    index = Index(space.workspace)
    index.load()
    query = "SELECT name, value, main, flags FROM RAW_METRICS WHERE shown"
    assert index.select(query).rows == [("gain", 0.5, -0.25, "sign opposite to main's")]
    space.write(f"{VARIANT}/result.json", {"gain": 0.125})
    index.load()
    assert index.select(query).rows == [("gain", 0.125, None, None)]
