"""When a loop refuses to start, and how it shares a workspace."""

import os

import pytest
from gate_helpers import BASELINE, DOMAIN, HISTORY, LEDGER
from helpers import Space, wait_for
from runner_helpers import WAIT_FOR_GO, gate_reasons, make_loop, run_to_end, set_value


@pytest.fixture
def loop(space):
    make_loop(space, set_value(0.9))
    return space


def test_uncommitted_changes_are_refused(loop):
    loop.write("src/value", "mine")
    assert "uncommitted" in loop.run("loop", "run", "d").err


def test_another_tools_lock_holds_until_it_is_stale(loop):
    lock = loop.write(f"{DOMAIN}/.lock", "")
    assert "another tool" in loop.run("loop", "run", "d").err
    assert loop.run("loop", "unlock", "d").code == 1
    os.utime(lock, (0, 0))
    assert loop.run("loop", "unlock", "d").code == 0


def test_a_baseline_without_a_scope_is_refused(loop):
    loop.write(BASELINE, {"metric": "x"})
    loop.commit()
    assert "scope_boundary" in loop.run("loop", "run", "d").err


@pytest.mark.parametrize(
    ("settings", "cure"),
    [
        ("", "set oracle and propose under"),
        ('oracle = ["true"]', "set propose under"),
        ('propose = ["true"]', "set oracle under"),
    ],
)
def test_a_missing_command_is_named(loop, settings, cure):
    loop.write("gatedeck.toml", f"[loops.d]\n{settings}")
    loop.commit()
    assert cure in loop.run("loop", "run", "d").err


def test_a_halt_needs_a_real_domain_and_only_an_operator_lifts_it(loop, monkeypatch):
    assert loop.run("loop", "halt", "typo").code == 2
    loop.run("loop", "halt", "d")
    monkeypatch.setenv("GATEDECK_RUN", "x")
    assert loop.run("loop", "resume", "d").code == 1
    assert loop.exists(f"{DOMAIN}/.STOP")


@pytest.mark.slow
def test_two_loops_leave_one_running_and_a_halt_meanwhile_is_no_tampering(space):
    make_loop(space, f"{set_value(0.9)}; {WAIT_FOR_GO}", set_value(0.95))
    with (
        space.spawn("loop", "run", "d") as first,
        space.spawn("loop", "run", "d") as second,
    ):
        wait_for(lambda: space.exists("../waiting"))
        wait_for(lambda: 1 in (first.poll(), second.poll()))
        assert "pid" in space.status().loops[0].lock.holder
        space.run("loop", "halt", "d")
        asked = space.run("ask", "x", "--timeout", 0, "--json")
        space.run("approve", asked.json["id"])
        space.write("../go", "")
        first.wait()
        second.wait()
    assert gate_reasons(space) == [None]
    assert space.rows(HISTORY)[-1]["exit_status"] == "killed"


def test_a_damaged_ledger_is_refused_before_any_edit(loop):
    loop.write(LEDGER, "{,}\n")
    result = loop.run("loop", "run", "d")
    assert result.code == 2
    assert f"{LEDGER}:1" in result.err
    assert loop.read("src/value") == "0.5"


def test_a_workspace_in_a_subfolder_of_its_repository(space):
    sub = Space(space.root / "sub")
    out_of_scope = f"{set_value(0.7)}; echo edited > ../README"
    make_loop(sub, set_value(0.6), out_of_scope, "rm src/value; echo 0.8 > src/value")
    (sub.root / ".git").rename(space.root / ".git")
    space.write(".gitignore", "/brief.json")
    space.write("README", "mine")
    space.commit()
    assert run_to_end(sub)["metric_after"] == 0.8
    assert gate_reasons(sub) == [None, "out_of_scope", None]
    assert space.read("README") == "mine"
    assert space.git("status", "--porcelain", "-uno") == ""
    assert space.git("diff", "--name-only", "main", "HEAD") == "sub/src/value"
