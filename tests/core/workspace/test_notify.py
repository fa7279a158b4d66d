"""Being told, with no console open."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from gatedeck.core.base.masking import secrets
from gatedeck.core.runs import actions
from gatedeck.core.runs.models import RunSpec
from helpers import HOSTILE, baseline, wait_for
from terminal import console

RECORD_THE_MESSAGE = """
import json, sys
message = json.load(sys.stdin) | {'argument': sys.argv[1]}
print(json.dumps(message), file=open('told', 'a'))
"""
RECORDER = json.dumps([sys.executable, "-c", RECORD_THE_MESSAGE, "{title}"])


def test_each_event_is_sent_once_by_the_process_that_caused_it(space):
    space.write("gatedeck.toml", f"[notify]\ncommand = {RECORDER}\n")
    space.write("state/quality/d/baseline.json", baseline())
    space.run("loop", "record", "d", "--status", "couldnt_run")
    for _ in range(2):
        space.run("ask", HOSTILE, "--timeout", 0)
        space.run("loop", "decide", "d")
        for name in ("true", "false"):
            actions.start(space.workspace, RunSpec(id=name, title=name, command=[name]))
            actions.wait(space.workspace, name)
    wait_for(lambda: len(space.rows("told")) >= 3)
    assert sorted(row["event"] for row in space.rows("told")) == [
        "checkpoint",
        "loop-halted",
        "run-failed",
    ]
    assert "; $(x)" in space.rows("told")[0]["argument"]


@pytest.mark.parametrize("command", [["false"], ["no-such-program"], ["sleep", "600"]])
def test_a_failed_notification_is_shown_and_blocks_nothing(space, command):
    space.write(
        "gatedeck.toml",
        f"[notify]\ncommand = {json.dumps(command)}\ntimeout_seconds = 0.3\n",
    )
    assert space.run("ask", "first", "--timeout", 0).code == 3
    assert "not delivered" in space.status().problems[0].message
    space.write("gatedeck.toml", '[notify]\ncommand = ["true"]\n')
    space.run("ask", "second", "--timeout", 0)
    assert not space.status().problems


@pytest.mark.slow
def test_an_apprise_url_is_served_and_its_token_stays_secret(space, monkeypatch):
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(
                json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            )
            self.send_response(200 if len(received) == 1 else 500)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv(
            "GATEDECK_NOTIFY_URLS",
            f"json://127.0.0.1:{server.server_port}/hush-hush-token",
        )
        secrets.cache_clear()
        for title in ("first", "second"):
            space.run("ask", title, "--timeout", 0)
        server.shutdown()
    assert received[0]["title"] == "gatedeck: first"
    assert "Apprise" in space.status().problems[0].message
    assert not any(
        b"hush-hush" in path.read_bytes()
        for path in space.root.rglob("*")
        if path.is_file()
    )


async def test_the_console_rings_and_counts_in_its_title_but_keeps_focus(
    space, monkeypatch
):
    async with console(space.root) as terminal:
        rung = []
        monkeypatch.setattr(terminal.app, "bell", lambda: rung.append(True))
        await terminal.press("7", then="No runs")
        space.run("ask", "May I?", "--timeout", 0)
        await terminal.sees("1 needs you", "No runs")
        await terminal.until(lambda: rung and terminal.app.title.startswith("(1)"))
