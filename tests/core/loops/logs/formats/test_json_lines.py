from domains import jsonl, loop_status


def test_keys_are_columns_at_any_depth(space):
    rows = [
        {"id": 1, "config": {"lr": 0.1}, "eval": {"f1": 0.5}, "kept": True},
        {"event": "paused"},
        {"id": 2, "config": {"lr": 0.2}, "eval": {"f1": 0.9}, "kept": False},
        {"id": 3, "config": {"lr": 0.3}, "eval": {"f1": 0.6}, "kept": True},
    ]
    space.write("experiments.jsonl", jsonl(*rows))
    loop = loop_status(space)
    assert loop["metric"] == "eval.f1"
    assert loop["status_column"] == "kept"
    assert loop["cycles"] == 3
    assert loop["best"] == 0.6
