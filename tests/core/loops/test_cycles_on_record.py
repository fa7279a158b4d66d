"""A long ledger is read through an index, which must never change an answer."""

import json
import random

import pytest
from domains import LEDGER
from gatedeck.core.base.environment import state_directory
from gatedeck.core.base.errors import FileError
from gatedeck.core.loops import cycle_file
from gatedeck.core.loops.cycle_file import CycleFile
from gatedeck.core.loops.cycle_journal import read_cycles
from gatedeck.core.loops.cycles_on_record import CyclesOnRecord, append_cycles
from helpers import baseline, ledger_line

RUNS = ("a", "b", "é", "")


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(cycle_file, "BLOCK_BYTES", 1000)


@pytest.fixture
def long_ledger(space):
    """Twenty runs of ten cycles, of which the first has two regressions."""
    space.write("state/quality/d/baseline.json", baseline())
    verdicts = ["regressed"] * 2 + ["improved"] * 198
    lines = [
        ledger_line(number % 10 + 1, verdict=verdict, loop_id=f"d-{number // 10}")
        for number, verdict in enumerate(verdicts)
    ]
    space.write(LEDGER, "".join(lines))
    return space


def overwrite_in_place(space, old, new):
    """Change some bytes, but neither the file's size nor its inode."""
    space.tick()
    path = space.root / LEDGER
    with path.open("r+b") as handle:
        handle.seek(path.read_bytes().index(old))
        handle.write(new)


def record(space, *options):
    measured = ("--before", 0.5, "--after", 0.6, "--json")
    return space.run("loop", "record", "d", *measured, *options).json


def decide(space, *options):
    return space.run("loop", "decide", "d", "--json", *options)


def change_at_random(space, rng, number):
    line = ledger_line(number, loop_id=rng.choice(RUNS))
    lines = space.read(LEDGER).splitlines(keepends=True)
    place = rng.randrange(len(lines))
    change = rng.choice(["record"] * 5 + ["append", "seed", "rewind", "remove", "crlf"])
    if change == "record":
        append_cycles(space.workspace, "d", json.loads(line))
    elif change == "append":
        space.append(LEDGER, line)
    elif change == "seed":
        space.append(LEDGER, "\n" + ledger_line(number, domain="__seed__"))
    elif change == "rewind":
        space.write(LEDGER, "".join(lines[: max(place, len(lines) - 9) + 1]))
    elif change == "remove" and place:
        space.write(LEDGER, "".join(lines[:place] + lines[place + 1 :]))
    elif change == "crlf":
        space.write(LEDGER, "".join(lines).replace("\n", "\r\n"))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_the_index_gives_what_reading_everything_gives(space, seed):
    rng = random.Random(seed)
    first_lines = [ledger_line(-n, loop_id=rng.choice(RUNS)) for n in range(1, 60)]
    space.write(LEDGER, "\ufeff" + "".join(first_lines))
    had_lost = False
    for number in range(70):
        space.tick()
        change_at_random(space, rng, number)
        everything = read_cycles(space.workspace, "d")
        on_record = CyclesOnRecord.checked(space.workspace, "d")

        assert on_record.lost == [each for each in everything if each.is_lost]
        assert on_record.latest_loop_id() == everything[-1].cycle.loop_id
        for run in RUNS:
            cycles = [each.cycle for each in everything if each.cycle.loop_id == run]
            assert on_record.cycles_of_run(run) == cycles
            assert on_record.length_of_run(run) == len(cycles)
        had_lost = had_lost or bool(on_record.lost)
    assert had_lost
    assert on_record.journal.findings


def test_a_command_parses_only_the_blocks_that_it_needs(long_ledger, monkeypatch):
    for _ in range(40):
        record(long_ledger, "--loop-id", "old")
    for _ in range(8):
        record(long_ledger, "--loop-id", "new")
    parsed = []
    parse = CycleFile._parse

    def noting(self, chunk, on_error):
        parsed.append(chunk.data)
        return parse(self, chunk, on_error)

    monkeypatch.setattr(CycleFile, "_parse", noting)
    monkeypatch.setattr(cycle_file, "_is_intact", None)

    assert record(long_ledger)["iteration"] == 9
    assert decide(long_ledger).json["iterations"] == 9
    assert parsed
    assert all(b'"new"' in data for data in parsed)


def test_a_run_from_long_ago_is_joined_and_judged_whole(long_ledger):
    assert record(long_ledger, "--loop-id", "d-0")["iteration"] == 11
    decision = decide(long_ledger).json
    assert decision["iterations"] == 11
    assert decision["regressions"] == 2


def test_damage_in_an_indexed_block_stops_a_decision_but_no_record(long_ledger):
    assert decide(long_ledger).code == 0
    overwrite_in_place(long_ledger, b'{"loop_id": "d-3"', b"?")

    for _ in range(2):
        refusal = decide(long_ledger)
        assert refusal.code == 2
        assert f"{LEDGER}:31" in refusal.err
        assert record(long_ledger)["loop_id"] == "d-19"

    overwrite_in_place(long_ledger, b"?", b"{")
    assert decide(long_ledger).code == 0


def test_a_row_that_is_moved_to_another_run_in_place_is_seen(long_ledger):
    assert decide(long_ledger).json["iterations"] == 10
    overwrite_in_place(long_ledger, b'"d-10"', b'"d-19"')
    assert decide(long_ledger).json["iterations"] == 11


def test_a_row_that_is_no_cycle_is_damage_on_the_fast_path_too(long_ledger):
    long_ledger.write(LEDGER, '{"loop_id": "d-0"}\n' + long_ledger.read(LEDGER))
    assert "is no ledger row" in decide(long_ledger).err


ROW = ledger_line(1, loop_id="d-0").rstrip()


@pytest.mark.parametrize(
    "damage",
    [
        # Two writers that each wrote a row and then its newline.
        f"{ROW}{ROW}\n\n",
        ROW + ROW.replace(", ", ",\n", 1) + "\n",
        # Older versions of Arrow take the first for a number, and crash on the second.
        ROW.replace("0.6", "Inf") + "\n",
        "null\n",
    ],
    ids=["joined rows", "a joined and a split row", "Inf", "null"],
)
def test_a_line_that_is_no_object_is_damage_on_the_fast_path_too(long_ledger, damage):
    long_ledger.write(LEDGER, damage + long_ledger.read(LEDGER))
    assert f"{LEDGER}:1" in decide(long_ledger).err


def test_a_key_in_another_encoding_is_read_on_the_fast_path_too(long_ledger):
    line = ROW.replace("worst_item", "durée").encode("cp1252") + b"\n"
    long_ledger.write(LEDGER, line + long_ledger.read(LEDGER).encode())
    assert decide(long_ledger, "--loop-id", "d-0").json["iterations"] == 11


def test_a_ledger_that_is_rewritten_while_it_is_read_is_refused(long_ledger):
    on_record = CyclesOnRecord.checked(long_ledger.workspace, "d")
    overwrite_in_place(long_ledger, b"regressed", b"REGRESSED")
    with pytest.raises(FileError, match="rewritten while it was read"):
        on_record.cycles_of_run("d-0")


@pytest.mark.parametrize("content", ["", "{", '{"format": 2}', '{"blocks": [1]}'])
def test_an_unreadable_index_is_made_again(long_ledger, content):
    decide(long_ledger)
    (index,) = (state_directory() / "ledgers").iterdir()
    index.write_text(content)
    assert decide(long_ledger).json["iterations"] == 10
    assert json.loads(index.read_text())["blocks"]


def test_no_place_for_the_index_is_no_error(long_ledger, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(long_ledger.write("a-file", "")))
    assert decide(long_ledger).json["iterations"] == 10


def test_a_long_ledger_in_utf_16_is_read_whole(long_ledger):
    decide(long_ledger)
    long_ledger.write(LEDGER, long_ledger.read(LEDGER).encode("utf-16"))
    assert record(long_ledger, "--loop-id", "d-0")["iteration"] == 11
    assert decide(long_ledger).json["regressions"] == 2
