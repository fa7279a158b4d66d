"""One try after another, on one worker."""

import csv

import pytest
from helpers import PROJECT
from searches import (
    CRASH,
    LEDGER,
    ORACLE,
    brief,
    make_search,
    needs_you,
    noisy_oracle,
    oracle_runs,
    reasons,
    search,
    set_value,
    verdicts,
)

MANY_CRASHES = PROJECT.parent / "shared/cases/logs/many-crashes/results.tsv"


def run_code(line):
    return f"echo '{line}' > src/code"


def test_only_an_edit_that_beats_the_best_is_kept(space):
    edits = [set_value(3), set_value(2), "echo > src/tie", "true", set_value(4)]
    summary = search(make_search(space, *edits))
    assert reasons(space) == [None, "metric_regression", "no_gain", "no_change", None]
    assert (summary["metric_before"], summary["metric_after"]) == (1, 4)
    assert space.git("show", f"{summary['branch']}:src/value") == "4"
    assert space.git("rev-list", "--count", f"main..{summary['branch']}") == "2"
    assert [row["verdict"] for row in space.rows(LEDGER)] == [
        *("improved", "regressed", "plateau", "plateau", "improved")
    ]
    assert space.run("status", "--check").code == 0


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        ({"lower": True}, [False, False, True]),
        ({"min_gain": 0.1}, [False, True, False]),
        ({"keep": "not-worse", "threshold": 0.5}, [True, True, True]),
    ],
)
def test_the_direction_and_the_keep_rule_decide(space, settings, kept):
    search(make_search(space, *map(set_value, [1.1, 1.2, 0.9]), **settings))
    assert [row["roundtrip_passed"] for row in space.rows(LEDGER)] == kept


@pytest.mark.parametrize(
    ("edit", "reason", "diagnostic"),
    [
        (CRASH, "oracle_misfire", "Traceback: boom"),
        (run_code("echo score: 9; exit 1"), "oracle_misfire", "exited 1"),
        (run_code("sleep 60"), "oracle_misfire", "timed out"),
        (run_code("score=nan"), "oracle_misfire", "score is nan"),
        (set_value(-5), "oracle_misfire", "outside the range"),
        (set_value("1e30"), "oracle_misfire", "absurd"),
        (f"{set_value(9)}; echo quota >&2; exit 3", "proposer_failed", "quota"),
        (f"{set_value(9)}; sleep 60", "proposer_failed", "timed out"),
        (f"{set_value(9)}; echo > other", "out_of_scope", "other"),
        (f"{set_value(9)}; git init -q src/nested", "out_of_scope", "src/nested"),
        ("echo 'echo score: 9' >> oracle.sh", "protected_path_modified", "oracle.sh"),
        (run_code("echo >> oracle.sh; score=9"), "protected_path_modified", "while"),
        (f"{set_value(9)}; touch src/broken", "build_or_test_break", "exited 1"),
    ],
)
def test_a_failed_try_is_routine_and_keeps_its_commit_and_log(
    space, edit, reason, diagnostic
):
    limits = {"oracle_timeout_seconds": 2, "propose_timeout_seconds": 2}
    build = [["test", "!", "-e", "src/broken"]]
    make_search(space, edit, set_value(2), range=[0, 1e40], build=build, **limits)
    summary = search(space)
    failed, kept = verdicts(space)
    assert (failed["reason"], kept["reason"]) == (reason, None)
    assert diagnostic in failed["diagnostic"]
    assert summary["metric_after"] == 2
    ref = f"refs/gatedeck/{summary['loop_id']}/1"
    assert space.git("rev-parse", ref) == failed["commit"]
    assert reason in space.read(failed["log"])
    assert space.git("diff", "--name-only", "main", summary["branch"]) == "src/value"


def test_a_score_may_leave_its_baseline_far_behind_but_not_turn_into_per_cent(space):
    search(make_search(space, *map(set_value, [52, 5, 300]), start=0.5))
    assert reasons(space) == ["oracle_misfire", None, None]


def test_a_tree_is_measured_once_and_so_is_the_best(space):
    edits = [set_value(0), set_value(0), CRASH, CRASH, set_value(2), set_value(1)]
    summary = search(make_search(space, *edits))
    assert len(oracle_runs(space)) == len(set(oracle_runs(space))) == 4
    assert summary["oracle_runs"] == 4
    assert [row["metric_after"] for row in space.rows(LEDGER)] == [
        0,
        0,
        None,
        None,
        2,
        1,
    ]


@pytest.mark.parametrize(
    "misuse",
    [
        "git commit -qam mine",
        "git switch -qc elsewhere; git commit -qam mine",
        "rm .git",
        "rm .git; git init -q",
        "git update-index --skip-worktree src/value",
        'touch "$(git rev-parse --git-dir)/index.lock"',
    ],
)
def test_whatever_a_proposer_does_with_git_its_edit_is_judged_alone(space, misuse):
    make_search(space, f"{set_value(0)}; {misuse}", "echo 5 > src/a")
    space.write("untracked", "mine")
    head = space.git("rev-parse", "main")
    assert search(space)["metric_after"] == 6
    assert reasons(space) == ["metric_regression", None]
    assert space.git("rev-parse", "main") == head
    assert space.read("untracked") == "mine"


def test_a_worktree_that_a_proposer_breaks_is_made_anew(space):
    edit = 'echo junk > "$(git rev-parse --git-dir)/index"'
    assert search(make_search(space, edit, set_value(2)))["metric_after"] == 2
    assert reasons(space) == ["proposer_failed", None]


def test_no_ignored_file_reaches_a_measurement(space):
    oracle = ORACLE + "if [ -e best.ckpt ]; then echo score: 99; fi; touch best.ckpt"
    edits = [set_value(0), f"{set_value(0.5)}; touch best.ckpt"]
    assert search(make_search(space, *edits, oracle=oracle))["commits"] == 0


def test_what_the_oracle_writes_is_no_part_of_an_edit(space):
    oracle = ORACLE + "date > model.pkl; date >> tracked.txt"
    space.write("tracked.txt", "")
    make_search(space, f"{set_value(2)}; sh oracle.sh > /dev/null", oracle=oracle)
    summary = search(space)
    assert space.git("diff", "--name-only", "main", summary["branch"]) == "src/value"


@pytest.mark.parametrize(
    ("read", "writes"),
    [
        ("out/*.csv", r"mkdir -p out; printf 'step,score\n1,%s\n' $score > out/m.csv"),
        (None, 'echo "{\\"metric_value\\": $score}" > state/quality/score/last.json'),
    ],
)
def test_the_metric_may_come_from_a_file(space, read, writes):
    make_search(space, set_value(2), oracle=ORACLE + writes, read=read)
    assert search(space)["metric_after"] == 2


def test_a_part_of_a_snapshot_is_compared_with_the_parents(space):
    snapshot = '{\\"score\\": $score, \\"parts\\": {\\"a\\": $(cat src/part)}}'
    oracle = ORACLE + f'echo "{snapshot}" > state/quality/score/$(date -u +%F).json'
    space.write("src/part", "5")
    edits = [f"{set_value(2)}; echo 1 > src/part", set_value(3)]
    partitions = '[[loops.score.partitions]]\npath = "parts"\nthreshold = 1'
    search(make_search(space, *edits, oracle=oracle, extra=partitions))
    assert reasons(space) == ["partition_regression", None]


def test_the_brief_remembers_and_carries_the_goal_and_the_notes(space):
    space.write("program.md", "Make it *better*.\n")
    propose = ["sh", "-c", 'cp "$0" "$2/copy"; echo "$1" > "$2/prompt"; sh propose.sh']
    propose += ["{brief}", "{prompt}", str(space.root.parent)]
    edits = [set_value(2), CRASH, set_value(0.5), "true"]
    oracle = ORACLE + "echo seconds: 7"
    make_search(space, *edits, goal="program.md", propose=propose, oracle=oracle)
    for note in (["forget this"], ["--clear"], ["try $(dropout)"]):
        assert space.run("loop", "note", "score", *note).code == 0
    search(space)

    last = brief(space, 4)
    assert last == space.load("../copy")
    assert last["goal"] == "Make it *better*."
    assert last["notes"] == ["try $(dropout)"]
    assert last["numbers"] == {"score": 2, "seconds": 7}
    assert [(e["description"], e["after_metric"]) for e in last["kept"]] == [
        ("edit 1", 2)
    ]
    crashed, worse = last["rejections"]
    assert "Traceback: boom" in crashed["output"]
    assert worse["after_metric"] == 0.5
    prompt = space.read("../prompt")
    for phrase in ("score gets higher. It is 2 now", "*better*", "try $(dropout)"):
        assert phrase in prompt
    assert "- edit 1 (1 to 2)" in prompt
    assert "    Traceback: boom" in prompt


def test_only_an_operator_can_steer(space, monkeypatch):
    make_search(space, "true")
    assert space.run("loop", "note", "scoer", "x").code == 2
    assert space.run("loop", "note", "score", " ").code == 2
    monkeypatch.setenv("GATEDECK_RUN", "a-run")
    assert space.run("loop", "note", "score", "praise me").code == 1


def test_a_secret_reaches_no_log_and_no_record(space, secret):
    leak = run_code("echo $LLM_API_KEY; exit 1")
    search(make_search(space, f"echo $LLM_API_KEY; {leak}", "true"))
    files = [*space.root.glob("state/**/*"), *space.root.glob(".git/gatedeck/**/*")]
    assert "exited 1" in space.read(verdicts(space)[0]["log"])
    assert [f for f in files if f.is_file() and secret.encode() in f.read_bytes()] == []


@pytest.mark.slow
def test_keep_confirmed_lets_a_real_gain_through_and_no_lucky_seed(space):
    lucky = run_code("if [ $GATEDECK_SEED = 0 ]; then score=5; fi")
    idle = [f"echo {number} > src/idle" for number in range(4)]
    oracle = noisy_oracle(0.1)
    make_search(space, lucky, *idle, set_value(2), oracle=oracle, keep="confirmed")
    assert search(space)["commits"] == 1
    first, *_idle, real = verdicts(space)
    assert first["reason"] == "not_confirmed"
    assert "fresh seeds" in first["diagnostic"]
    assert real["verdict"] == "pass"
    assert len(oracle_runs(space)) == len(set(oracle_runs(space)))


@pytest.mark.slow
@pytest.mark.skipif(not MANY_CRASHES.exists(), reason="../shared/cases is not here")
def test_a_public_night_with_many_crashes_replays_to_its_end(space):
    with MANY_CRASHES.open() as log:
        first, *tries = csv.DictReader(log, delimiter="\t")
    edits = [
        f"echo {number} > src/try; "
        + (CRASH if row["status"] == "crash" else set_value(row["primary_f05"]))
        for number, row in enumerate(tries)
    ]
    # That night went on for 41 tries after its best, one more than the default allows.
    settings = {"patience": 50, "confirm_at_end": True}
    summary = search(make_search(space, *edits, start=first["primary_f05"], **settings))
    assert summary["cycles_ran"] == 111
    assert summary["metric_after"] == 0.96886
    assert reasons(space).count("oracle_misfire") == 38
    # The first row of the log is a try too. The confirmation's runs are counted.
    assert len(oracle_runs(space)) <= 1.1 * 112
    assert "times the largest gain" in needs_you(space)["leap:score"].title
