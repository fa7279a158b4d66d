import shutil
import threading

import pytest
from domains import LEDGER, indexed_iterations
from gatedeck.store import watcher as watcher_module
from gatedeck.store.watcher import Watcher
from helpers import ledger_line, wait_for


def wait_until_indexed(index, iterations):
    wait_for(lambda: indexed_iterations(index) == iterations)


@pytest.mark.parametrize("events", [True, False], ids=["events", "timer alone"])
def test_the_watcher_follows_folders_that_come_and_go(space, index, events):
    errors = []
    watcher = Watcher(index, lambda: None, errors.append, events=events)
    watcher.start()
    try:
        for number in (1, 2):
            space.write(LEDGER, ledger_line(number))
            wait_until_indexed(index, [number])
            shutil.rmtree(space.root / "state")
    finally:
        watcher.stop()
    assert errors == []


def test_an_event_brings_a_refresh_without_the_timer(space, index, monkeypatch):
    monkeypatch.setattr(watcher_module, "_SHORTEST_RESCAN_SECONDS", 3600)
    space.write(LEDGER, ledger_line(0))
    errors = []
    watcher = Watcher(index, lambda: None, errors.append)

    def append_until_indexed():
        # A watch that is still starting misses a write, so one is not enough.
        indexed = len(indexed_iterations(index))

        def has_grown():
            space.append(LEDGER, ledger_line(1))
            return len(indexed_iterations(index)) > indexed

        wait_for(has_grown)

    watcher.start()
    try:
        # It refreshes twice unprompted as it starts, so a third time takes an event.
        for _ in range(3):
            append_until_indexed()
    finally:
        watcher.stop()
    assert errors == []


def test_a_load_that_keeps_failing_waits_for_the_timer(index, monkeypatch):
    def fail(**_options):
        raise RuntimeError

    errors = []
    is_waiting = threading.Event()
    monkeypatch.setattr(type(index), "progress", 0.5)
    monkeypatch.setattr(index, "refresh", fail)
    monkeypatch.setattr(watcher_module, "_FIRST_PAINT_SECONDS", 0)
    watcher = Watcher(index, lambda: None, errors.append, events=False)
    monkeypatch.setattr(watcher, "_wait_for_event_or_timer", lambda _: is_waiting.set())
    watcher.start()
    try:
        assert is_waiting.wait(10)
    finally:
        watcher.stop()
