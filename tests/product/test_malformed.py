"""Every kind of file, saved in other ways, and damaged in seeded ones."""

import json
import math
import os
import random
import re

import pytest
from gatedeck.core.base.values import leaves
from gatedeck.store.index import Index
from helpers import HOSTILE, foreign_claim
from terminal import console

SEEDS = range(int(os.environ.get("FAULT_SEEDS", 2)))
TOUR = """
    j j tab tab j tab j tab j tab j
    2 enter escape j enter
    3 enter ] ] ] j space j enter escape escape escape j enter j f O G enter i
    4 m j j j ] escape j j m escape o j escape enter enter
    5 v f ] ] ] ] ]   6 j ] ]   7 j   8 j enter j enter j enter j enter j enter
"""
WRONG = [
    None,
    True,
    -1,
    1e308,
    math.nan,
    math.inf,
    10**400,
    "",
    "nan",
    HOSTILE,
    "\ud800\0",
    [],
    [[]],
    {},
    {"a": None},
    "0001-01-01T00:00:00+14:00",
]


@pytest.fixture
def full(demo):
    foreign_claim(demo, "C8_theirs", variants=[{"claim_supported": "fail"}])
    demo.write(
        "results.tsv",
        "commit\tval_bpb\tstatus\tdescription\nabc\t1.2\tkeep\tfirst\ndef\t1.1\tkeep\tsecond\n",
    )
    demo.write(
        "evals/cost_ledger.csv",
        "timestamp,target,est_cost_usd,actual_cost_usd,notes\nt,gpu,1,2.5,x\n",
    )
    demo.write(
        "state/spend.jsonl",
        '{"event": "reserve", "approval": "a", "id": "1", "target": "t", "usd": 1}\n',
    )
    demo.write("state/quality/accuracy/.STOP", "by hand")
    demo.run("dismiss", "halted:log-loss", "--note", "seen")
    return demo


def one_of_each_kind(space, chance):
    """Files that gatedeck reads. Paths that differ only by a name are one kind."""
    not_read = r"/\.git|\.py$|\.pyc$|lock$"
    name = (
        r"(C\d_|variants/|runs/|checkpoints/|quality/|predictions\w*/|\.answers/)[^/]+"
    )
    files = sorted(path for path in space.root.rglob("*") if path.is_file())
    files = [path for path in files if not re.search(not_read, str(path))]
    chance.shuffle(files)
    by_kind = {re.sub(name, r"\1", str(path)): path for path in files}
    return sorted(by_kind.values())


def places_in(holder):
    keys = holder if isinstance(holder, dict) else range(len(holder))
    return [(holder, key) for key in keys]


def with_a_wrong_value(document, chance):
    places = places_in(document)
    for holder, key in places:  # the list grows as it is walked
        if isinstance(holder[key], dict | list):
            places += places_in(holder[key])
    how_many = min(len(places), chance.choice([1, 1, 3]))
    for holder, key in chance.sample(places, how_many):
        holder[key] = chance.choice(WRONG)
    return json.dumps(document)


def damage(path, chance):
    data = path.read_bytes()
    # A wrong value is the likeliest damage, and has the most forms.
    ways = ["cut", "noise", "deep", "huge", "fifo", "loop", "folder", *["value"] * 9]
    how = chance.choice(ways)
    if how == "value" and path.suffix == ".json":
        path.write_text(with_a_wrong_value(json.loads(data), chance))
    elif how == "value" and path.suffix == ".jsonl":
        rows = [json.loads(line) for line in data.splitlines()]
        path.write_text("".join(with_a_wrong_value(row, chance) + "\n" for row in rows))
    elif how in ("value", "noise"):
        at = chance.randrange(len(data) + 1)
        noise = chance.choice([chance.randbytes(9), HOSTILE.encode(), b"9" * 5000])
        path.write_bytes(data[:at] + noise + data[at + 3 :])
    elif how == "cut":
        path.write_bytes(data[: chance.randrange(len(data) + 1)])
    elif how == "deep":
        path.write_bytes(b'{"a":[' * 20_000 + b"\n")
    elif how == "huge":
        os.truncate(path, 9 * 2**20 if path.suffix == ".jsonl" else 65 * 2**20)
    else:
        replace_by(how, path)
    return how


def replace_by(what, path):
    path.unlink()
    if what == "fifo":
        os.mkfifo(path)
    elif what == "loop":
        path.symlink_to(path.name)
    else:
        path.mkdir()


def restore(path, data):
    if path.is_dir():
        path.rmdir()
    else:
        path.unlink()
    path.write_bytes(data)


def passes(status):
    """The claims that pass with no warning.

    A wrong value may happen to be valid evidence, such as `true`. It must then
    disagree with the report.
    """
    return {
        claim.id
        for claim in status.tree.claims
        if claim.state == "PASS" and claim.agrees is not False
    }


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_one_damaged_file_hides_nothing_else_and_passes_nothing(full, seed):
    chance = random.Random(seed)
    index = Index(full.workspace)
    clean = index.load()
    for path in one_of_each_kind(full, chance):
        data = path.read_bytes()
        what = f"{damage(path, chance)} {path}"
        print(what)
        status = index.load()
        json.dumps(status.as_json(), allow_nan=False)
        assert passes(status) <= passes(clean), what
        assert not [c for c in status.checkpoints if c.state == "approved"], what
        assert len(status.loops) >= len(clean.loops) - 1, what
        assert len(status.tree.claims) >= len(clean.tree.claims) - 1, what
        assert len(status.checkpoints) >= len(clean.checkpoints) - 1, what
        assert len(status.runs) >= len(clean.runs) - 1, what
        restore(path, data)
    assert index.load().as_json()["claims"] == full.status().as_json()["claims"]
    assert not index.load().problems


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
async def test_many_damaged_files_crash_no_command_and_no_screen(full, seed):
    chance = random.Random(seed)
    for path in one_of_each_kind(full, chance):
        if chance.random() < 0.3 and path.name != "gatedeck.toml":
            print(damage(path, chance), path)
    async with console(full.root) as terminal:
        for key in TOUR.split():
            await terminal.press(key)
            await terminal.app.workers.wait_for_complete()
        assert terminal.app.is_running
    reports = (
        "status",
        "status --markdown",
        "inbox",
        "claims",
        "claims C1",
        "runs",
        "signals",
        "spend",
        "eval compare tuned raw-words",
    )
    actions = (
        "gate accuracy --all --after 0.9",
        "loop decide accuracy",
        "golden check",
        "eval run --resamples 9",
        "eval score messages.jsonl --no-wait",
        "verify --resume --no-wait",
    )
    assert {full.run(*command.split()).code for command in (*reports, *actions)} <= {
        0,
        1,
        2,
        3,
    }


SAVES = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF and blank lines": lambda text: (text + "\n\n").replace("\n", "\r\n").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "no last newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("save", SAVES)
def test_a_whole_workspace_saved_another_way_reads_the_same(full, save):
    def facts():
        status = full.run("status", "--json").json
        subjects = "loops claims signals evaluation spend goldens problems".split()
        # These rest on times and on digests of bytes, which do change.
        volatile = re.compile(r"stale|warning|changed_without_approval|changed_at")
        values = leaves({subject: status[subject] for subject in subjects})
        steady = {name: value for name, value in values if not volatile.search(name)}
        return steady, len(status["checkpoints"])

    clean = facts()
    for path in full.root.rglob("*"):
        if path.suffix in (".json", ".jsonl", ".md", ".toml", ".csv", ".tsv"):
            path.write_bytes(SAVES[save](path.read_text()))
    assert facts() == clean
