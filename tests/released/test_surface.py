"""What a program may rely on once it is released. `surface/` lists it, a fact a line.

A line that the product no longer gives fails its test. `make pin` adds what is new to
the lists, for a release, and never takes a line out.
"""

import dataclasses
import importlib
import inspect
import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import click
import pytest
import stored
from gatedeck.console.cli import gatedeck
from gatedeck.core.base import errors
from helpers import PROJECT, baseline, foreign_claim, ledger_line

LISTS = Path(__file__).parent / "surface"
HAS_COMPILER = shutil.which("cc") and shutil.which("objdump")
JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "string"}


def assert_still_holds(name, facts):
    path = LISTS / f"{name}.txt"
    facts = set(facts)
    released = set(path.read_text().splitlines())
    if os.environ.get("PIN_SURFACE"):
        path.write_text("".join(f"{line}\n" for line in sorted(released | facts)))
    else:
        assert released
    assert sorted(released - facts) == []


def parameter_facts(parameter, position):
    if isinstance(parameter, click.Argument):
        names = [f"argument {position}"]
    else:
        names = [*parameter.opts, *parameter.secondary_opts]
    for name in names:
        is_flag = getattr(parameter, "is_flag", False)
        yield f"{name} is a flag" if is_flag else f"{name} takes a value"
        if not parameter.required:
            yield f"{name} is optional"
        if parameter.multiple or parameter.nargs == -1:
            yield f"{name} repeats"
        if parameter.envvar:
            yield f"{name} reads {parameter.envvar}"
        for choice in getattr(parameter.type, "choices", ()):
            yield f"{name} accepts {choice}"


def command_facts(command, path):
    yield path
    arguments = [p for p in command.params if isinstance(p, click.Argument)]
    options = [p for p in command.params if isinstance(p, click.Option)]
    for position, parameter in enumerate([*arguments, *options], 1):
        for fact in parameter_facts(parameter, position):
            yield f"{path}: {fact}"
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from command_facts(command.get_command(None, name), f"{path} {name}")


def test_commands_and_flags():
    assert_still_holds("commands", command_facts(gatedeck, "gatedeck"))


def schema_facts(node, path, definitions):
    """Each key of a JSON Schema, with the types, choices and default that it has."""
    if "$ref" in node:
        name = node["$ref"].rpartition("/")[2]
        yield f"{path} is defined as {name}"
        yield from schema_facts(definitions[name], path, definitions)
    if "type" in node:
        yield f"{path} takes {node['type']}"
    if "default" in node:
        yield f"{path} defaults to {json.dumps(node['default'])}"
    for choice in node.get("enum", ()):
        yield f"{path} accepts {choice}"
    for alternative in node.get("anyOf", ()):
        yield from schema_facts(alternative, path, definitions)
    for key, child in node.get("properties", {}).items():
        if key not in node.get("required", ()):
            yield f"{path}.{key} is optional"
        yield from schema_facts(child, f"{path}.{key}", definitions)
    for keyword, step in (("items", "[]"), ("additionalProperties", ".*")):
        if isinstance(node.get(keyword), dict):
            yield from schema_facts(node[keyword], path + step, definitions)


def test_config_keys_and_the_deploy_plan(space):
    facts = []
    for name in ("config", "deploy-plan"):
        schema = space.run("schema", name).json
        facts += schema_facts(schema, name, schema["$defs"])
    assert_still_holds("schemas", facts)


def test_sql_columns(space):
    query = """SELECT table_name, ordinal_position, column_name, data_type
               FROM information_schema.columns"""
    columns = space.run("sql", query, "--json").json
    facts = [
        "{table_name} {ordinal_position:02} {column_name} {data_type}".format(**column)
        for column in columns
    ]
    assert_still_holds("sql", facts)


def api_facts(name, member):
    yield name
    for position, parameter in enumerate(inspect.signature(member).parameters.values()):
        if parameter.kind is parameter.KEYWORD_ONLY:
            yield f"{name} takes {parameter.name} by name"
        else:
            yield f"{name} takes {parameter.name} at position {position}"
        if parameter.default is not parameter.empty:
            yield f"{name} defaults {parameter.name} to {parameter.default!r}"
    if inspect.isclass(member):
        attributes = set(vars(member))
        if dataclasses.is_dataclass(member):
            attributes |= {field.name for field in dataclasses.fields(member)}
        for attribute in attributes:
            if not attribute.startswith("_"):
                yield f"{name} has {attribute}"


def test_the_two_api_modules():
    facts = []
    for module_name in ("gatedeck.core.evaluation.api", "gatedeck.core.numeric.api"):
        module = importlib.import_module(module_name)
        for name in module.__all__:
            facts += api_facts(f"{module_name}.{name}", getattr(module, name))
    assert_still_holds("api", facts)


def json_facts(value, path):
    """Each field with its type. A null says only that the field is there."""
    if isinstance(value, dict):
        yield f"{path} object"
        for key, child in value.items():
            yield f"{path}.{key}"
            yield from json_facts(child, f"{path}.{key}")
    elif isinstance(value, list):
        yield f"{path} array"
        for child in value:
            yield from json_facts(child, f"{path}[]")
    elif value is not None:
        yield f"{path} {JSON_TYPES[type(value)]}"


class Transcript:
    """Runs commands, and notes the exit code and the JSON fields of each."""

    def __init__(self, space):
        self.space = space
        self.facts = set()

    def run(self, label, command):
        """A label is a command, then after a comma the case. Fields go by command."""
        result = self.space.run(*shlex.split(command))
        self.facts.add(f"{label}: exits {result.code}")
        if "--json" not in command or not result.out:
            return None
        name = label.partition(",")[0]
        self.facts.update(json_facts(result.json, f"{name}: $"))
        return result.json


def stored_workspace(space):
    shutil.copytree(PROJECT / "tests/stored/format-1", space.root, dirs_exist_ok=True)
    return Transcript(space)


def test_exit_codes_and_json_of_the_views(space):
    run = (transcript := stored_workspace(space)).run
    space.write("state/quality/e/baseline.json", baseline())
    space.write("state/quality/e/2026-06-01.json", {"score": 0.5})
    space.write("state/quality/e/2026-06-02.json", {"degraded": True})
    space.write("state/quality/e/.lock", "another tool's")
    space.write("state/quality/loops/e.iterations.jsonl", ledger_line(1) + "{\n")
    signal = {"id": "s1", "severity": "warn", "summary": "slow", "source": "poller"}
    space.write("state/algedonic/inbox.jsonl", json.dumps(signal) + "\n")

    run("status", "status --json")
    run("status --check, on a regression", "status --check")
    run("status --markdown", "status --markdown")
    waiting = run("inbox", "inbox --json")[0]["id"]
    run("inbox ID", f"inbox {waiting} --json")
    run("inbox, with an unknown ID", "inbox nothing")
    run("claims", "claims --json")
    run("claims --metrics", "claims C1 --metrics --json")
    run("claims, with an unknown CLAIM", "claims C9")
    ended = run("runs", "runs --json")[0]["id"]
    run("runs logs", f"runs logs {ended}")
    run("runs stop, on an ended run", f"runs stop {ended}")
    run("signals", "signals --json")
    run("signals ack", "signals ack --all")
    run("spend", "spend --json")
    run("sql", "sql 'FROM claims' --json")
    run("sql, that is no SELECT", "sql 'DROP TABLE claims'")
    run("dismiss", "dismiss regressed:e --note known")
    run("dismiss, with an unknown ID", "dismiss nothing --note known")
    run("init, over a config", "init")
    run("init --print", "init --print")
    run("completion", "completion bash")
    run("an action, when read-only", "--read-only loop halt d")
    run("an unknown flag", "status --nothing")
    assert_still_holds("output-views", transcript.facts)


def test_exit_codes_and_json_of_checkpoints_and_verification(space):
    run = (transcript := stored_workspace(space)).run
    ask = "ask Go? --bind main.json --timeout 0 --json"
    asked = run("ask, while waiting", ask)["id"]
    run("approve", f"""approve {asked} --note fine --answer '{{"n": 1}}' --json""")
    run("approve, twice", f"approve {asked}")
    run("ask, when approved", ask)
    run("reject", f"reject {run('ask, while waiting', ask)['id']} --json")
    run("ask, when rejected", ask)
    run("withdraw", f"withdraw {run('ask, while waiting', ask)['id']}")

    verify = "verify --resume --no-wait --json"
    halt = run("verify, while waiting", verify)["checkpoint"]
    run("approve", f"approve {halt} --json")
    # The stored variant only repeats the main result, which now needs a word.
    run(
        "approve",
        f"approve {run('verify, while waiting', verify)['checkpoint']} --json",
    )
    run("verify", verify)
    run("verify, over artifacts", "verify")
    run("claims, when done", "claims --json")

    shutil.rmtree(space.root / "verify")
    foreign_claim(space, variants=[None], audit=None)
    foreign_claim(space, "C2_done", variants=[{"claim_supported": "pass"}])
    run("status, of a halted tree", "status --json")
    run("resume --print", "resume --print")
    run("resume, of a tree that just changed", "resume --command true")
    run("resume", "resume --command 'sleep 60' --force")
    live = run("status, with a live run", "status --json")["runs"][0]["id"]
    run("runs stop", f"runs stop {live} --json")
    # A run has no node or start until its supervisor is up, so those types may vary.
    racing = ("node string", "started_at string", "exit_code number")
    facts = {fact for fact in transcript.facts if not fact.endswith(racing)}
    assert_still_holds("output-checkpoints", facts)


def test_exit_codes_and_json_of_gates_and_loops(space):
    run = (transcript := stored_workspace(space)).run
    space.write("src/value.json", {"metric_value": 0.5})
    space.commit()
    run("loop run, when halted", "loop run d")
    run("loop resume", "loop resume d")
    run("loop run", "loop run d --json")
    run("gate, that passes", "gate d --before 0.5 --after 0.6 --json")
    run("gate, that rejects", "gate d --before 0.5 --after 0.4 --json")
    run("gate, of an unknown domain", "gate nothing --json")
    space.append("gatedeck.toml", "# edited\n")
    run("gate, on a protected path", "gate d --before 0.5 --after 0.6 --json")
    run("loop record", "loop record d --new --before 0.5 --after 0.6 --json")
    run("loop decide", "loop decide d --json")
    run("loop halt", "loop halt --all")
    run("loop resume, under another halt", "loop resume d")
    run("loop unlock", "loop unlock d")
    run("init --hook", "init --hook d")
    assert_still_holds("output-loops", transcript.facts)


def test_exit_codes_and_json_of_evaluation_and_goldens(space):
    run = (transcript := stored_workspace(space)).run
    run("eval run", "eval run --json")
    rungs = run("status", "status --json")["evaluation"]["rungs"]
    run("eval compare", f"eval compare {rungs[0]} {rungs[1]} --json")
    run("eval compare, of unknown rungs", "eval compare a b")
    space.append("rows.csv", "a new row,0\n")
    run("eval score --dry-run", "eval score rows.csv --dry-run --json")
    score = "eval score rows.csv --no-wait --json"
    approval = run("eval score, while waiting", score)["checkpoint"]
    run("approve", f"approve {approval}")
    run("eval score", score)
    run("spend stop", f"spend stop {approval}")

    run("golden check, that passes", "golden check --effect 0.1 --json")
    run("golden repro", "golden repro --json")
    update = "golden update --reason why --no-wait --json"
    run("golden update, with no change", update)
    space.write("record.json", space.read("record.json").replace("0.5", "0.7"))
    run("golden check, that rejects", "golden check --json")
    run("golden check, of two files", "golden check golden.json record.json --json")
    run("status, with a divergence", "status --json")
    approval = run("golden update, while waiting", update)["checkpoint"]
    run("approve", f"approve {approval}")
    run("golden update", update)
    run("golden fma, of no binary", "golden fma rows.csv --json")
    assert_still_holds("output-evaluation", transcript.facts)


def test_exit_codes_and_json_of_searches_agents_and_fleets(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    space = stored.unpack("0.2.0", tmp_path)
    run = (transcript := Transcript(space)).run
    run("status", "status --json")
    run("status --since", "status --since 2020-01-01 --json")
    run("loop brief", "loop brief stepped --json")
    for case, value in {"that keeps": 3, "that rejects": 0}.items():
        space.write("src/stepped", f"{value}\n")
        run(f"loop step, {case}", "loop step stepped --description edit --json")
    run("loop note", "loop note searched hint")
    run("loop run of a search", "loop run searched --json")
    run("confirm --dry-run", "confirm searched --dry-run --json")
    run("confirm", "confirm searched --seeds 2 --each --json")
    run("loop merge", "loop merge searched --json")
    (space.root / "state/spend.jsonl").unlink()
    run("repair", "repair --json")
    run("connect", "connect cursor --command gatedeck --json")
    run("connect --remove", "connect cursor --remove --json")
    for name in ("far", "here"):
        run("fleet remove", f"fleet remove {name}")
    run("fleet add", "fleet add .")
    run("fleet", "fleet --json")
    assert_still_holds("output-searches", transcript.facts)


@pytest.mark.skipif(not HAS_COMPILER, reason="needs cc and objdump")
def test_exit_codes_and_json_of_a_scan_for_fused_instructions(space):
    transcript = Transcript(space)
    space.write("f.c", "double f(double a, double b) { return a + b; }")
    subprocess.run(["cc", "-O2", "-c", "f.c"], cwd=space.root, check=True)
    transcript.run("golden fma", "golden fma f.o --json")
    # The controls are keyed by this machine's architecture.
    facts = {fact for fact in transcript.facts if "$.controls." not in fact}
    assert_still_holds("output-fma", facts)


def test_the_exit_codes_of_a_bug_and_of_an_interrupt():
    assert errors.BUG == 4
    assert errors.INTERRUPTED == 130
