"""Where a free scorer runs."""

from types import SimpleNamespace

from gatedeck.core.runs import actions as runs


def test_a_cluster_job_repeats_the_command_for_one_scorer(space, monkeypatch):
    submitted = []

    def start(_workspace, spec):
        submitted.append(spec)
        return spec

    def wait(_workspace, run_id):
        (space.root / "rows.csv").unlink()  # the report must not read it again
        return SimpleNamespace(id=run_id, state="done")

    monkeypatch.setattr(runs, "start", start)
    monkeypatch.setattr(runs, "wait", wait)
    space.write("gatedeck.toml", '[runs]\nscorers = "slurm"\n')
    space.write("rows.csv", "text,label\nfine,1\ndull,0\n")
    result = space.run("eval", "score", "rows.csv", "--model=org/m", "--val", "--json")

    (scored,) = result.json["scorers"]
    assert scored["rows"] == 2
    assert scored["path"].startswith("evals/predictions_val/m__rows-")
    (spec,) = submitted
    assert spec.backend == "slurm"
    arguments = "eval score rows.csv --scorer=m --val --model=org/m --here"
    assert " ".join(spec.command).endswith(arguments)
