import os
import random
import time

import pytest
from helpers import baseline, kill, wait_for

Q = "state/quality/d"
LEDGER = "state/quality/loops/d.iterations.jsonl"
ORACLE = """echo "{\\"metric_value\\": $(cat src/value), \\"worst_item\\": \\"w\\"}" > "$1"; exit 1"""


@pytest.fixture
def make(space):
    """A loop whose proposer runs one shell line per cycle, and whose metric is the content of src/value."""

    def build(*edits, oracle=ORACLE, more=""):
        cases = "".join(f"{number}) {edit};;\n" for number, edit in enumerate(edits, 1))
        space.write(
            "propose.sh",
            f"cat > ../brief.json\ncase $GATEDECK_ITERATION in\n{cases}esac\n",
        )
        space.write("oracle.sh", oracle)
        space.write(".gitignore", "data/\n")
        space.write("data/labels", "true labels")
        space.write("src/value", "0.5")
        space.write(
            f"{Q}/baseline.json", baseline(0.5, protected=["oracle.sh", "data/*"])
        )
        commands = (
            'oracle = ["sh", "oracle.sh", "{last}"]\npropose = ["sh", "propose.sh"]'
        )
        space.write(
            "gatedeck.toml", f"[loops.d]\n{commands}\nmax_cycles = {len(edits)}\n{more}"
        )
        space.commit()
        return space

    return build


def to(value):
    return f"printf {value} > src/value"


def run(space):
    result = space.run("loop", "run", "d", "--json")
    assert result.out, result.err
    return result.json


def reasons(space):
    return [
        row["reason"]
        for row in space.rows(f"{Q}/loop-history.jsonl")
        if "verdict" in row
    ]


def test_good_edits_are_committed_and_bad_ones_stashed(make):
    space = make(f"{to(0.6)}; echo raise it", f"{to(0.1)}; echo x > src/new", to(0.7))
    main = space.git("rev-parse", "main")
    summary = run(space)
    assert [
        summary[key]
        for key in ("exit_status", "cycles_ran", "metric_before", "metric_after")
    ] == [
        "max-iter",
        3,
        0.5,
        0.7,
    ]
    rows = space.rows(LEDGER)
    assert [(r["verdict"], r["roundtrip_passed"]) for r in rows] == [
        ("improved", True),
        ("regressed", False),
        ("improved", True),
    ]
    assert list(rows[0])[:5] == [
        "loop_id",
        "domain",
        "iteration",
        "ts",
        "oracle_status",
    ]
    assert (
        space.git("log", "--format=%s", "main..").splitlines()[-1]
        == "loop(d): raise it"
    )
    assert space.git("rev-parse", "main") == main and space.git(
        "branch", "--show-current"
    ).startswith("loop/d/")
    assert space.git("diff", "--name-only", "main", "HEAD") == "src/value"
    assert (
        space.git("show", "stash:src/new"),
        space.exists("src/new"),
        space.exists(f"{Q}/.lock"),
    ) == (
        "x",
        False,
        False,
    )
    brief = space.load("../brief.json")
    assert (brief["worst_item"], brief["rejections"][0]["reason"]) == (
        "w",
        "metric_regression",
    )
    assert space.run("status", "--check").code == 0


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (f"{to(0.1)}; git add -A; git commit -qm slip", "metric_regression"),
        (
            f"{to(0.9)}; echo '{{}}' > {Q}/baseline.json; git commit -qam slip",
            "protected_path_modified",
        ),
        (f"{to(0.9)}; echo >> oracle.sh", "protected_path_modified"),
        (f"{to(0.9)}; echo fake > data/labels", "protected_path_modified"),
        (f"{to(0.9)}; echo '{{}}' > {Q}/last.json", "protected_path_modified"),
        (f"{to(0.9)}; git clean -fdxq", "protected_path_modified"),
        (f"{to(0.9)}; rm .gitignore", "protected_path_modified"),
        (f"{to(0.9)}; echo x > README", "out_of_scope"),
        (f"git checkout -qb elsewhere; {to(0.9)}", "out_of_scope"),
        (f"{to(0.9)}; exit 3", "proposer_failed"),
    ],
)
def test_a_proposer_that_cheats_is_caught(make, edit, reason):
    space = make(edit)
    run(space)
    assert reasons(space) == [reason]
    assert space.git("rev-parse", "HEAD") == space.git("rev-parse", "main")
    assert (
        space.read("src/value"),
        space.read("data/labels"),
        space.git("diff", "HEAD"),
    ) == ("0.5", "true labels", "")
    assert space.git("show", "stash:src/value") != "0.5"


def test_a_good_slipped_commit_is_gated_and_made_the_loops_own(make):
    space = make(f"{to(0.9)}; git add -A; git commit -qm slip")
    run(space)
    assert space.git("log", "--format=%s", "main..").startswith("loop(d):")
    assert space.git("diff", "--name-only", "main", "HEAD") == "src/value"


@pytest.mark.parametrize(
    "oracle",
    [
        "true",
        "sleep 600",
        'echo \'{"metric_value": null}\' > "$1"',
        f"({ORACLE}); exit 2",
    ],
)
def test_an_oracle_that_misfires_never_passes(make, oracle):
    space = make(
        to(0.9),
        to(0.95),
        oracle=f"if grep -q 0.5 src/value; then {ORACLE}; fi; {oracle}",
        more="oracle_timeout_seconds = 2",
    )
    assert run(space)["exit_status"] == "misfire"
    (row,) = space.rows(LEDGER)
    assert (
        row["verdict"],
        row["metric_after"],
        row["metric_delta"],
        space.read("src/value"),
    ) == (
        "couldnt_run",
        None,
        None,
        "0.5",
    )


def test_an_old_last_json_aborts_before_any_edit(make):
    space = make(to(0.9), oracle="true")
    space.write(f"{Q}/last.json", {"metric_value": 0.9})
    assert (run(space)["exit_status"], space.read("src/value")) == (
        "aborted-oracle-unreliable",
        "0.5",
    )


def test_it_halts_itself_and_runs_again_after_halt_and_acknowledge(make):
    space = make(to(0.1), to(0.2), to(0.9))
    assert run(space)["exit_status"] == "oscillating"
    assert [row["severity"] for row in space.rows("state/algedonic/inbox.jsonl")] == [
        "warn"
    ]
    space.run("loop", "halt", "d", "--reason", "look")
    assert "look" in space.run("loop", "run", "d").err
    assert (
        space.run("signals", "ack", "--all").code
        == space.run("loop", "resume", "d").code
        == 0
    )
    assert run(space)["cycles_ran"] == 2


@pytest.mark.parametrize(
    ("edits", "more", "ending"),
    [
        (["true"] * 3, "plateau_window = 2", ("plateau", 2)),
        ([to(0.9), to(0.95)], "target = 0.9", ("converged", 1)),
        ([to(0.9), to(0.95)], "max_commits = 1", ("max-iter", 1)),
        (["false"] * 4, "", ("misfire", 3)),
    ],
)
def test_endings(make, edits, more, ending):
    summary = run(make(*edits, more=more))
    assert (summary["exit_status"], summary["cycles_ran"]) == ending


def test_refusals(make, monkeypatch):
    space = make(to(0.9))
    space.write("src/value", "mine")
    assert "uncommitted" in space.run("loop", "run", "d").err
    space.git("checkout", ".")
    lock = space.write(f"{Q}/.lock", "")
    assert "another tool" in space.run("loop", "run", "d").err
    assert space.run("loop", "unlock", "d").code == 1
    os.utime(lock, (0, 0))
    assert space.run("loop", "unlock", "d").code == 0
    space.write(f"{Q}/baseline.json", {"metric": "x"})
    space.commit()
    assert "scope_boundary" in space.run("loop", "run", "d").err
    assert space.run("loop", "halt", "typo").code == 2
    space.run("loop", "halt", "d")
    monkeypatch.setenv("GATEDECK_RUN", "x")
    assert (space.run("loop", "resume", "d").code, space.exists(f"{Q}/.STOP")) == (
        1,
        True,
    )


WAIT = "touch ../waiting; until [ -e ../go ]; do sleep 0.02; done"


def test_two_loops_leave_one_running_and_a_halt_meanwhile_is_no_tampering(make):
    space = make(f"{to(0.9)}; {WAIT}", to(0.95))
    with (
        space.spawn("loop", "run", "d") as first,
        space.spawn("loop", "run", "d") as second,
    ):
        wait_for(
            lambda: space.exists("../waiting") and 1 in (first.poll(), second.poll())
        )
        assert "pid" in space.status().loops[0].lock.holder
        space.run("loop", "halt", "d")
        space.run("approve", space.run("ask", "x", "--timeout", 0, "--json").json["id"])
        space.write("../go", "")
        first.wait(), second.wait()
    assert (
        reasons(space),
        space.rows(f"{Q}/loop-history.jsonl")[-1]["exit_status"],
    ) == ([None], "killed")


def test_a_kill_mid_edit_stashes_the_edit_and_ends_the_proposer(make):
    space = make(
        f"[ -e ../waiting ] || {{ {to(0.1)}; git commit -qam slip; echo $$ > ../pid; {WAIT}; }}; {to(0.9)}"
    )
    with space.spawn("loop", "run", "d") as process:
        wait_for(lambda: space.exists("../waiting"))
        kill(process)
    assert space.status().loops[0].lock.stale
    assert run(space)["metric_after"] == 0.9
    assert (
        "interrupted" in space.git("stash", "list")
        and space.git("show", "stash:src/value") == "0.1"
    )
    assert "slip" not in space.git("log", "--format=%s")


@pytest.mark.parametrize("seed", range(3))
def test_kills_at_random_points_lose_and_double_nothing(make, seed):
    values = [0.6, 0.1, 0.7, 0.8, 0.85, 0.9]
    space, rng = make(*map(to, values)), random.Random(seed)
    for _ in range(8):
        with space.spawn("loop", "run", "d") as process:
            process.stderr.readline()
            time.sleep(
                rng.uniform(0, 0.4)
            )  # not a wait: it picks the point of the kill
        if any("exit_status" in row for row in space.rows(f"{Q}/loop-history.jsonl")):
            break
    else:
        run(space)
    rows = space.rows(LEDGER)
    assert [(row["iteration"], row["metric_after"]) for row in rows] == list(
        enumerate(values, 1)
    )
    assert space.git("rev-list", "--reverse", "main..").split() == [
        row["commit_sha"] for row in rows if row["commit_sha"]
    ]
    assert len(reasons(space)) == len(values) and space.git("diff", "HEAD") == ""


def test_record_and_decide_serve_another_tools_loop(space):
    space.write(f"{Q}/baseline.json", baseline(lower=True))
    for before, after, flag in (
        (0.9, 0.8, "--kept"),
        (0.8, 0.801, "--kept"),
        (0.8, 0.9, "--rejected"),
        (0.8, 0.7, "--rejected"),
    ):
        space.run("loop", "record", "d", "--before", before, "--after", after, flag)
    assert space.run("loop", "decide", "d").out == "continue\n"
    space.run("loop", "record", "d", "--status", "couldnt_run", "--after", 0.1)
    assert [row["verdict"] for row in space.rows(LEDGER)] == [
        "improved",
        "plateau",
        "regressed",
        "error",
        "couldnt_run",
    ]
    assert [
        space.run("loop", "decide", "d", "--json").json["decision"] for _ in range(2)
    ] == ["halt-misfire"] * 2
    assert len(space.rows("state/algedonic/inbox.jsonl")) == 1
