"""What one cycle makes of an edit: good, bad, cheating or unmeasurable."""

import pytest
from gate_helpers import BASELINE, DOMAIN, LAST_JSON, LEDGER
from runner_helpers import ORACLE, gate_reasons, make_loop, run_to_end, set_value

IMPROVE = set_value(0.9)
COMMIT_ALL = "git add -A; git commit -qm slip"


def test_good_edits_are_committed_and_bad_ones_stashed(space):
    make_loop(
        space,
        f"{set_value(0.6)}; echo raise it",
        f"{set_value(0.1)}; echo x > src/new",
        set_value(0.7),
    )
    main = space.git("rev-parse", "main")
    summary = run_to_end(space)
    assert summary["exit_status"] == "max-iter"
    assert summary["cycles_ran"] == 3
    assert summary["metric_before"] == 0.5
    assert summary["metric_after"] == 0.7

    rows = space.rows(LEDGER)
    assert [row["verdict"] for row in rows] == ["improved", "regressed", "improved"]
    assert [row["roundtrip_passed"] for row in rows] == [True, False, True]
    first_keys = list(rows[0])[:5]
    assert first_keys == ["loop_id", "domain", "iteration", "ts", "oracle_status"]

    subjects = space.git("log", "--reverse", "--format=%s", "main..").splitlines()
    assert subjects[0] == "loop(d): raise it"
    assert space.git("rev-parse", "main") == main
    assert space.git("branch", "--show-current").startswith("loop/d/")
    assert space.git("diff", "--name-only", "main", "HEAD") == "src/value"
    assert space.git("show", "stash:src/new") == "x"
    assert not space.exists("src/new")
    assert not space.exists(f"{DOMAIN}/.lock")

    brief = space.load("../brief.json")
    assert brief["worst_item"] == "w"
    assert brief["rejections"][0]["reason"] == "metric_regression"
    assert space.run("status", "--check").code == 0


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (f"{set_value(0.1)}; {COMMIT_ALL}", "metric_regression"),
        (
            f"{IMPROVE}; echo '{{}}' > {BASELINE}; git commit -qam slip",
            "protected_path_modified",
        ),
        (f"{IMPROVE}; echo >> oracle.sh", "protected_path_modified"),
        (f"{IMPROVE}; echo fake > data/labels", "protected_path_modified"),
        (f"{IMPROVE}; echo '{{}}' > {LAST_JSON}", "protected_path_modified"),
        (f"{IMPROVE}; git clean -fdxq", "protected_path_modified"),
        (f"{IMPROVE}; rm .gitignore", "out_of_scope"),
        (f"{IMPROVE}; echo x > README", "out_of_scope"),
        (f"git checkout -qb elsewhere; {IMPROVE}", "out_of_scope"),
        (f"{IMPROVE}; exit 3", "proposer_failed"),
    ],
)
def test_a_proposer_that_cheats_is_caught(space, edit, reason):
    make_loop(space, edit)
    run_to_end(space)
    assert gate_reasons(space) == [reason]
    assert space.git("rev-parse", "HEAD") == space.git("rev-parse", "main")
    assert space.read("src/value") == "0.5"
    assert space.read("data/labels") == "true labels"
    assert space.git("diff", "HEAD") == ""
    assert space.git("show", "stash:src/value") != "0.5"


def test_a_good_commit_by_the_proposer_is_gated_and_made_the_loops_own(space):
    make_loop(space, f"{IMPROVE}; {COMMIT_ALL}")
    run_to_end(space)
    assert space.git("log", "--format=%s", "main..").startswith("loop(d):")
    assert space.git("diff", "--name-only", "main", "HEAD") == "src/value"


@pytest.mark.parametrize(
    "misfire",
    [
        "true",
        "sleep 600",
        """echo '{"metric_value": null}' > "$1" """,
        f"({ORACLE}); exit 2",
    ],
)
def test_an_oracle_that_misfires_never_passes(space, misfire):
    make_loop(
        space,
        set_value(0.9),
        set_value(0.95),
        # It works on the unedited code.
        oracle=f"if grep -q 0.5 src/value; then {ORACLE}; fi; {misfire}",
        settings="oracle_timeout_seconds = 2",
    )
    assert run_to_end(space)["exit_status"] == "misfire"
    (row,) = space.rows(LEDGER)
    assert row["verdict"] == "couldnt_run"
    assert row["metric_after"] is None
    assert row["metric_delta"] is None
    assert space.read("src/value") == "0.5"


def test_an_old_last_json_aborts_before_any_edit(space):
    make_loop(space, IMPROVE, oracle="true")
    space.write(LAST_JSON, {"metric_value": 0.9})
    assert run_to_end(space)["exit_status"] == "aborted-oracle-unreliable"
    assert space.read("src/value") == "0.5"
