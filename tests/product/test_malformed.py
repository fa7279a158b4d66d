"""Every kind of file in a full workspace, saved in other ways and damaged in seeded ones."""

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
    """Files that gatedeck reads. Those whose paths differ only by an id or a name are one kind."""
    paths = sorted(
        p
        for p in space.root.rglob("*")
        if p.is_file() and not re.search(r"/\.git|\.py$|\.pyc$|lock$", str(p))
    )
    chance.shuffle(paths)
    kinds = {
        re.sub(
            r"(C\d_|variants/|runs/|checkpoints/|quality/|predictions\w*/|\.answers/)[^/]+",
            r"\1",
            str(p),
        ): p
        for p in paths
    }
    return sorted(kinds.values())


def with_a_wrong_value(document, chance):
    places = [
        (document, key)
        for key in (document if isinstance(document, dict) else range(len(document)))
    ]
    for holder, key in places:
        if isinstance(holder[key], dict | list):
            places += [
                (holder[key], k)
                for k in (
                    holder[key]
                    if isinstance(holder[key], dict)
                    else range(len(holder[key]))
                )
            ]
    for holder, key in chance.sample(
        places, min(len(places), chance.choice([1, 1, 3]))
    ):
        holder[key] = chance.choice(WRONG)
    return json.dumps(document)


def damage(path, chance):
    data = path.read_bytes()
    how = chance.choice(
        ["cut", "noise", "deep", "huge", "fifo", "loop", "folder", *["value"] * 9]
    )
    if how == "value" and path.suffix == ".json":
        path.write_text(with_a_wrong_value(json.loads(data), chance))
    elif how == "value" and path.suffix == ".jsonl":
        path.write_text(
            "".join(
                with_a_wrong_value(json.loads(line), chance) + "\n"
                for line in data.splitlines()
            )
        )
    elif how in ("value", "noise"):
        at = chance.randrange(len(data) + 1)
        path.write_bytes(
            data[:at]
            + chance.choice([chance.randbytes(9), HOSTILE.encode(), b"9" * 5000])
            + data[at + 3 :]
        )
    elif how in ("cut", "deep"):
        path.write_bytes(
            data[: chance.randrange(len(data) + 1)]
            if how == "cut"
            else b'{"a":[' * 20_000 + b"\n"
        )
    elif how == "huge":
        os.truncate(path, 9 * 2**20 if path.suffix == ".jsonl" else 65 * 2**20)
    else:
        path.unlink()
        {
            "fifo": os.mkfifo,
            "loop": lambda path: path.symlink_to(path.name),
            "folder": os.mkdir,
        }[how](path)
    return how


def restore(path, data):
    path.rmdir() if path.is_dir() else path.unlink()
    path.write_bytes(data)


def passes(status):
    """A wrong value may happen to be valid evidence, such as `true`. It must then disagree with the report."""
    return {
        claim.id
        for claim in status.tree.claims
        if claim.state == "PASS" and claim.agrees is not False
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_one_damaged_file_hides_nothing_else_and_passes_nothing(full, seed):
    chance, index = random.Random(seed), Index(full.workspace)
    clean = index.load()
    for path in one_of_each_kind(full, chance):
        data = path.read_bytes()
        what = f"{damage(path, chance)} {path}"
        print(what)
        status = index.load()
        json.dumps(status.as_json(), allow_nan=False)
        assert passes(status) <= passes(clean) and not [
            c for c in status.checkpoints if c.state == "approved"
        ], what
        assert (
            len(status.loops) >= len(clean.loops) - 1
            and len(status.tree.claims) >= len(clean.tree.claims) - 1
        ), what
        assert (
            len(status.checkpoints) >= len(clean.checkpoints) - 1
            and len(status.runs) >= len(clean.runs) - 1
        ), what
        restore(path, data)
    assert (
        index.load().as_json()["claims"] == full.status().as_json()["claims"]
        and not index.load().problems
    )


@pytest.mark.parametrize("seed", SEEDS)
async def test_many_damaged_files_crash_no_command_and_no_screen(full, seed):
    chance = random.Random(seed)
    for path in one_of_each_kind(full, chance):
        if chance.random() < 0.3 and path.name != "gatedeck.toml":
            print(damage(path, chance), path)
    async with console(full.root) as terminal:
        for key in "2 enter escape j enter 3 v j enter enter 4 ] ] m ] escape j j m escape o j 5 ] ] ] ] ] 6 j ] ] 7 j 8".split():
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
        volatile = re.compile(
            r"stale|warning|changed_without_approval"
        )  # digests of bytes do change
        kept = {
            key: status[key]
            for key in (
                "loops",
                "claims",
                "signals",
                "evaluation",
                "spend",
                "goldens",
                "problems",
            )
        }
        return {
            name: value for name, value in leaves(kept) if not volatile.search(name)
        }, len(status["checkpoints"])

    clean = facts()
    for path in full.root.rglob("*"):
        if path.suffix in (".json", ".jsonl", ".md", ".toml", ".csv", ".tsv"):
            path.write_bytes(SAVES[save](path.read_text()))
    assert facts() == clean
