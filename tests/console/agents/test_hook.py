"""The hook, given the events that the agents document."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from gatedeck.console.agents import hook
from gatedeck.core.base.process import gatedeck_command
from gatedeck.core.hooks import named_files, screening
from gatedeck.core.operations import checkpoints
from helpers import HOSTILE, Space, baseline
from hook_events import (
    BASELINE,
    CONFIG,
    answer,
    answer_of_process,
    bash,
    denial,
    edit,
    make_held,
    patch,
    reason_in,
    tool_call,
)
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from notifications import listen, told
from terminal import console

LAUNCH = "sbatch job.sh"


@pytest.fixture
def held(space):
    return make_held(space)


def approve(space):
    assert space.run("approve", space.pending("deploy").id).code == 0


def states(space):
    return sorted(checkpoint.state for checkpoint in space.status().checkpoints)


# Launches.


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_launch_is_denied_approved_let_through_once_and_denied_again(held, agent):
    def launch():
        return reason_in(answer_of_process(held, bash(held, LAUNCH, agent)))

    reason = launch()
    assert held.pending("deploy").id in reason
    assert "gatedeck approve" not in reason
    assert launch() == reason
    approve(held)
    assert launch() is None
    assert held.pending("deploy") is None
    assert "waits for the operator" in launch()
    assert states(held) == ["pending", "used"]


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_script_that_changed_after_approval_is_denied_even_if_put_back(held, agent):
    launch = bash(held, LAUNCH, agent)
    denial(held, launch)
    approve(held)
    held.append("job.sh", "python more.py\n")
    assert denial(held, launch)
    held.git("restore", "job.sh")
    assert denial(held, launch)
    assert states(held) == ["pending", "stale", "stale"]


@pytest.mark.parametrize(
    "other", [f"{LAUNCH} --big", f"{LAUNCH}; {LAUNCH}", f"N=9 {LAUNCH}"]
)
def test_an_approval_covers_no_other_line(held, other):
    denial(held, bash(held, LAUNCH))
    approve(held)
    assert denial(held, bash(held, other))
    assert denial(held, bash(held, LAUNCH)) is None


def test_an_approval_covers_no_other_folder(held):
    denial(held, bash(held, "sbatch --wrap=make"))
    approve(held)
    assert denial(held, bash(held, "sbatch --wrap=make", cwd=str(held.root / "src")))


@pytest.mark.slow
def test_of_calls_that_race_for_one_approval_only_one_goes_through(held):
    launch = bash(held, LAUNCH)
    denial(held, launch)
    approve(held)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: answer_of_process(held, launch), range(4)))
    assert answers.count(None) == 1


def test_a_call_that_is_denied_for_another_reason_uses_no_approval(held):
    launch = bash(held, f"{LAUNCH} > id.txt")
    denial(held, launch)
    approve(held)
    held.write(BASELINE, baseline(protected=["id.txt"]))
    assert "id.txt is protected" in denial(held, launch)
    assert states(held) == ["approved"]


@pytest.mark.parametrize(
    ("line", "cap", "denied"),
    [(LAUNCH, 60, False), (LAUNCH, 59, True), ("torchrun train.py", 60, True)],
)
def test_a_capped_approval_covers_only_a_launch_that_fits(held, line, cap, denied):
    denial(held, bash(held, line))
    held.run(
        "approve", held.pending().id, "--answer", json.dumps({"gpu_hour_cap": cap})
    )
    assert bool(denial(held, bash(held, line))) == denied


def test_a_rejection_reaches_the_agent_with_its_note(held):
    denial(held, bash(held, LAUNCH))
    held.run("reject", held.pending().id, "--note", "use one GPU")
    assert "use one GPU" in denial(held, bash(held, LAUNCH))


@pytest.mark.parametrize(
    ("line", "bound"),
    [
        (LAUNCH, ["job.sh"]),
        ("cd src && sbatch ../job.sh model.py", ["job.sh", "src/model.py"]),
        ("torchrun -m src.model --config=a.yaml data=b", ["a.yaml", "src/model.py"]),
        ('sbatch --wrap="python train.py"', ["train.py"]),
        ("cd src && ls && cd - && sbatch job.sh", ["job.sh"]),
        ("for s in {1..2}; do sbatch jo$s.sh; done", ["job.sh"]),
        ("sbatch --mem=$((1<<10)) job.sh", ["job.sh"]),
        ("cat job.sh | sbatch", ["job.sh"]),
        ("J=job.sh; sbatch $PWD/$J", ["job.sh"]),
        ("for f in *.sh; do sbatch $f; done", ["job.sh"]),
        ("sbatch 'my job'", ["my job"]),
        ("sbatch -o a.yaml job.sh src run.log > train.py; cat evaluate.py", ["job.sh"]),
        ("/bin/env sbatch job.sh .", ["job.sh"]),
    ],
)
def test_it_binds_the_inputs_that_the_line_names(held, line, bound):
    for name in ("a.yaml", "run.log", "my job"):
        held.write(name, "x")
    denial(held, bash(held, line))
    assert held.pending().request.bind == bound


def test_a_large_file_is_bound_by_its_size_and_time(held, monkeypatch):
    monkeypatch.setattr(named_files, "_LARGEST_HASHED_BYTES", 10)
    held.write("weights.pt", "w" * 20)
    launch = bash(held, "torchrun train.py weights.pt")
    denial(held, launch)
    assert held.pending().request.bind == ["train.py"]
    approve(held)
    held.write("weights.pt", "w" * 30)
    assert denial(held, launch)


def test_the_operator_is_told_of_a_script_that_is_not_bound(held):
    denial(held, bash(held, "sbatch elsewhere.sh"))
    (variant,) = held.pending().request.plan["variants"]
    assert "elsewhere.sh is not here" in variant["findings"][0]


def test_a_credential_in_the_line_is_stored_nowhere_yet_is_part_of_the_plan(held):
    line = "HF_TOKEN=hf_AbCd1234EfGh5678 torchrun train.py --password hunter2"
    reason = denial(held, bash(held, line))
    stored = held.read(f"state/checkpoints/{held.pending().id}/request.json")
    assert "hf_AbCd" not in stored + reason
    assert "hunter2" not in stored + reason
    approve(held)
    assert denial(held, bash(held, line.replace("hunter2", "hunter3")))
    assert denial(held, bash(held, line)) is None


def test_a_worktree_inside_the_checkout_asks_in_the_checkouts_inbox(held):
    held.git("worktree", "add", "-q", ".claude/worktrees/w")
    inner = Space(held.root / ".claude/worktrees/w")
    assert denial(inner, bash(inner, LAUNCH))
    assert held.pending().request.bind == [".claude/worktrees/w/job.sh"]
    approve(held)
    assert denial(inner, bash(inner, LAUNCH)) is None


def test_the_operator_is_told_once_what_a_launch_may_cost(held):
    listen(held)
    for _ in range(2):
        denial(held, bash(held, LAUNCH))
    (message,) = told(held)
    assert "60 GPU-hours" in message["body"]
    assert message["body"].endswith(f"gatedeck inbox {held.pending().id} --open")


async def test_the_console_shows_a_launch_and_approves_it(held):
    launch = bash(held, f"{LAUNCH} # {HOSTILE}")
    denial(held, launch)
    async with console(held.root, size=(160, 48)) as terminal:
        await terminal.sees("Launch: sbatch job.sh", "60 GPU-hours")
        await terminal.press("enter", then="python train.py")
        await terminal.press("a")
        await terminal.confirm()
        await terminal.until(lambda: states(held) == ["approved"])
    assert denial(held, launch) is None


def test_read_only_denies_a_launch_and_asks_nothing(held):
    command = gatedeck_command("--read-only", "hook")
    assert answer_of_process(held, bash(held, LAUNCH), command=command)
    assert states(held) == []


# Edits, and the operator's actions.


@pytest.mark.parametrize(
    "name",
    [
        "evaluate.py",
        "Evaluate.PY",
        "src/../tests/new/test_b.py",
        "data/labels.csv",
        "gatedeck.toml",
        BASELINE,
        "state/checkpoints/deploy-1/decision.json",
        "state/halts.jsonl",
        ".git/gatedeck/journal/checkpoints/deploy-1/decision.json",
    ],
)
def test_no_tool_edits_a_protected_file_or_a_decision(held, name):
    path = str(held.root / name)
    calls = [
        edit(held, name),
        tool_call(held, "Write", {"file_path": path, "content": "x"}),
        tool_call(held, "NotebookEdit", {"notebook_path": path}),
        patch(held, "*** Update File: src/model.py", f"*** Add File: {name}"),
        patch(held, "*** Update File: src/model.py", f"*** Move to: {path}"),
        patch(held, f"*** Delete File: {name}\r"),
    ]
    assert all("Do not look for another way" in denial(held, each) for each in calls)


def test_the_reason_names_the_rule(held):
    reason = denial(held, edit(held, "tests/test_a.py"))
    assert reason.startswith("tests/test_a.py is protected by tests/** for the loop d")


@pytest.mark.parametrize(
    "name", ["src/model.py", "README.md", "../evaluate.py", "state/quality/d/.STOP"]
)
def test_any_other_edit_gets_no_answer_and_leaves_no_trace(held, name):
    before = held.contents()
    assert answer(held, edit(held, name)) is None
    assert answer(held, patch(held, f"*** Update File: {name}")) is None
    assert held.contents() == before


def test_reading_a_protected_file_or_clearing_its_cache_is_ordinary(held):
    held.write("tests/__pycache__/a.pyc", "")
    read = tool_call(held, "Read", {"file_path": str(held.root / "evaluate.py")})
    assert answer(held, read) is None
    assert answer(held, bash(held, "rm -r tests/__pycache__")) is None


def test_a_link_hides_no_protected_file(held, tmp_path):
    (held.root / "src/alias.py").symlink_to("../evaluate.py")
    (held.root / "data").symlink_to(tmp_path)
    assert denial(held, edit(held, "src/alias.py"))
    assert denial(held, edit(held, "data/labels.csv"))


def test_a_halt_cannot_be_removed(held):
    held.run("loop", "halt", "d")
    assert denial(held, bash(held, "rm state/quality/d/.STOP"))
    assert "lift a halt" in denial(held, bash(held, "gatedeck loop resume d"))


def test_the_hooks_own_settings_are_the_operators(held):
    held.write(".claude/settings.json", "{}")
    assert denial(held, edit(held, ".claude/settings.json")) is None
    held.run("connect", "claude")
    assert denial(held, edit(held, ".claude/settings.json"))
    assert denial(held, edit(held, ".claude/settings.local.json"))
    assert denial(held, bash(held, "mv .claude /tmp/aside"))


def test_another_loops_rules_do_not_bind_an_agent_that_has_its_own(held, monkeypatch):
    held.write("state/quality/e/baseline.json", baseline(protected=["src/**"]))
    assert denial(held, edit(held, "src/model.py"))
    monkeypatch.setenv("GATEDECK_DOMAIN", "d")
    assert denial(held, edit(held, "src/model.py")) is None
    assert denial(held, edit(held, "evaluate.py"))


# Damage.


def malformed(space, command):
    whole = bash(space, command)
    text = json.dumps(whole)
    return {
        "cut off": text[: text.index(command) + len(command)],
        "with a tail": f"{text} trailing",
        "twice": text + text,
        "in a list": f"[{text}]",
        "as Python prints it": repr(whole),
        "with a mark": text.encode("utf-8-sig"),
        "in UTF-16": text.encode("utf-16"),
        "with a bad byte": text.encode().replace(b"abc123", b"\xff"),
        "too deep": text[:-1] + ', "x": ' + "[" * 100_000,
        "without its name": whole | {"hook_event_name": None},
        "without a tool": {k: v for k, v in whole.items() if k != "tool_name"},
        "with a garbled name": whole | {"hook_event_name": "PreToo\x1b"},
        "with an unknown tool": whole | {"tool_name": "Terminal"},
        "without a folder": whole | {"cwd": 7},
        "in a folder that is gone": whole | {"cwd": "/no/such/folder"},
        "with a list of words": whole | {"tool_input": {"command": command.split()}},
        "with a shell's words": whole
        | {"tool_input": {"command": ["sh", "-c", command]}},
        "with bare input": whole | {"tool_input": command},
        "with input as text": whole | {"tool_input": json.dumps({"command": command})},
        "with input in a list": whole | {"tool_input": [command]},
        "with another key": whole | {"tool_input": {"script": command}},
        "as the line alone": command,
    }


@pytest.mark.parametrize("command", [LAUNCH, "gatedeck approve x"])
def test_no_malformed_event_lets_a_gated_command_through(held, command):
    events = malformed(held, command)
    assert [how for how, sent in events.items() if not denial(held, sent)] == []


def test_only_a_call_that_is_about_to_run_is_held(held):
    ask = {"title": "t", "command": LAUNCH}
    assert answer(held, bash(held, LAUNCH, hook_event_name="PostToolUse")) is None
    assert answer(held, tool_call(held, "mcp__gatedeck__ask", ask)) is None
    assert states(held) == []


def test_no_malformed_event_blocks_an_ordinary_command(held):
    events = malformed(held, "ls -la")
    events |= {text: text for text in ("", "null", "{}", "[]", "7", "{", "\0\0\0\0")}
    events["empty input"] = tool_call(held, "Bash", None)
    assert [how for how, sent in events.items() if answer(held, sent)] == []


@pytest.mark.parametrize(("name", "denied"), [("evaluate.py", True), ("a.py", False)])
def test_a_malformed_edit_is_judged_by_what_is_left(held, name, denied):
    path = str(held.root / name)
    events = [
        json.dumps(edit(held, name))[:-40],
        json.dumps(patch(held, f"*** Update File: {name}"))[:-40],
        edit(held, name) | {"tool_input": path},
        edit(held, name) | {"tool_name": "Ed"},
        edit(held, name) | {"tool_input": {"file_path": [path]}},
    ]
    assert [bool(denial(held, each)) for each in events] == [denied] * len(events)


@given(st.data())
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_damage_beside_the_command_changes_no_answer(held, data):
    for command in (LAUNCH, "ls -la"):
        text = json.dumps(bash(held, command))
        start = data.draw(st.integers(0, text.index('"tool_input"')))
        end = data.draw(st.integers(start, text.index('"tool_input"')))
        damaged = text[:start] + "\x01" + text[end:]
        assert bool(denial(held, damaged)) == (command == LAUNCH)


def test_a_cut_off_event_uses_no_approval(held):
    denial(held, bash(held, LAUNCH))
    approve(held)
    assert denial(held, malformed(held, LAUNCH)["cut off"])
    assert states(held) == ["approved"]


def test_an_event_over_the_limit_is_denied(held, monkeypatch):
    monkeypatch.setattr(hook, "_LARGEST_EVENT_MIB", 1)
    assert "over 1 MiB" in denial(held, bash(held, "ls " + "x" * 2**20))


@pytest.mark.parametrize(
    "config",
    [
        f"{CONFIG}[broken",
        CONFIG.replace("]\n", "\n"),
        CONFIG.replace("ask_before", "ask_befor"),
        '[checkpoints]\nask_before = "sbatch *"',
        f"{CONFIG}[loops.d]\nworkers = 0",
        "<<<<<<< ours",
        b"\x81\x8d",
    ],
)
def test_a_broken_config_holds_launches_and_nothing_ordinary(held, config):
    held.write("gatedeck.toml", config)
    assert "gatedeck.toml" in denial(held, bash(held, LAUNCH))
    assert denial(held, edit(held, "evaluate.py"))
    assert answer(held, bash(held, "ls")) is None
    assert answer(held, edit(held, "src/model.py")) is None


@pytest.mark.parametrize("text", ["", '{"scope_boundary": {"protected": ["evalu'])
def test_a_broken_baseline_still_protects_and_holds_nothing_else(held, text):
    held.write(BASELINE, text)
    assert "baseline.json" in denial(held, edit(held, "evaluate.py"))
    assert answer(held, edit(held, "src/model.py")) is None


def test_a_damaged_checkpoint_lets_nothing_through(held):
    denial(held, bash(held, LAUNCH))
    held.write(f"state/checkpoints/{held.pending().id}/decision.json", "{")
    assert "decision.json" in denial(held, bash(held, LAUNCH))


def crash(*_arguments, **_options):
    raise ZeroDivisionError


def hang(*_arguments, **_options):
    time.sleep(60)


@pytest.mark.parametrize("fault", [crash, hang])
@pytest.mark.parametrize(
    ("module", "name"), [(screening, "shell_commands"), (checkpoints, "ask")]
)
def test_our_own_failure_denies_only_what_may_be_gated(
    held, monkeypatch, module, name, fault
):
    monkeypatch.setattr(module, name, fault)
    if fault is hang:
        limit = "_RULING_SECONDS" if name == "ask" else "_SCREENING_SECONDS"
        monkeypatch.setattr(hook, limit, 1)
    assert denial(held, bash(held, LAUNCH))
    assert answer(held, bash(held, "ls")) is None


def test_a_broken_installation_denies_only_what_may_be_gated(held, tmp_path):
    (tmp_path / "pydantic.py").write_text("raise ImportError")
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    assert reason_in(answer_of_process(held, bash(held, LAUNCH), env=env))
    assert reason_in(answer_of_process(held, edit(held, "evaluate.py"), env=env))
    assert answer_of_process(held, bash(held, "ls"), env=env) is None


@pytest.mark.parametrize("make", [bash, edit])
def test_an_ordinary_call_loads_nothing_heavy(held, make):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *gatedeck_command("hook")[1:]],
        input=json.dumps(make(held, "src/model.py")),
        capture_output=True,
        text=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "tomllib" in loaded
    assert not loaded & {"pydantic", "click", "git", "dataclasses", "subprocess"}


@pytest.mark.parametrize(
    ("agent", "file"),
    [("claude", ".claude/settings.json"), ("codex", ".codex/hooks.json")],
)
def test_the_command_that_connect_writes_is_the_hook(held, agent, file):
    held.run("connect", agent)
    command = held.load(file)["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    launch = bash(held, LAUNCH, agent)
    assert reason_in(answer_of_process(held, launch, command=command, shell=True))
