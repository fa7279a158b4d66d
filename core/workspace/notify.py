"""Notifications, sent by the process that caused the event.

A failure to deliver one is recorded and never raised: it must not stop the work.
"""

import json
import os
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from ..base import clock
from ..base.errors import FileError, GatedeckError
from ..base.files.records import Record
from ..base.files.source import Source
from ..base.files.write import to_json, write_json, write_once
from ..base.process import fill_placeholders, run_command
from ..base.text import one_line
from ..base.values import digest
from ..config.notify import NotifySettings
from .roots import Workspace

URLS_VARIABLE = "GATEDECK_NOTIFY_URLS"
# Apprise runs in a child process, so that one time limit covers every service. It gets
# the URLs on stdin, because they hold tokens and anyone can read a command line.
_APPRISE_SCRIPT = """
import json, sys
try:
    import apprise
except ImportError:
    sys.exit("install gatedeck with the notify extra")
event = json.load(sys.stdin)
sender = apprise.Apprise()
if not all([sender.add(url) for url in event["urls"]]):
    sys.exit("a URL is not one that Apprise knows")
if not sender.notify(title=event["title"], body=event["body"]):
    sys.exit("a service refused or was unreachable")
"""


class Notification(Record):
    """A message that was sent. `failure` says why it did not arrive, if it did not."""

    event: str
    title: str
    body: str
    workspace: str
    at: datetime
    failure: str = ""


def _folder(workspace: Workspace) -> Path:
    return workspace.private("notifications")


def _deliver(
    workspace: Workspace,
    settings: NotifySettings,
    urls: list[str],
    message: Notification,
) -> str:
    """Send `message` by every configured route, and return what failed."""
    failures: list[str] = []

    def send(route: str, command: list[str], stdin: str) -> None:
        timeout = settings.timeout_seconds
        result = run_command(
            command, workspace.root, timeout, stdin=stdin, hands_off=True
        )
        if result.failure:
            failures.append(f"{route} {result.summary}")

    text = {"title": message.title, "body": message.body}
    if settings.command:
        send(
            "the notify command",
            fill_placeholders(settings.command, text),
            to_json(message),
        )
    if urls:
        apprise = [sys.executable, "-P", "-c", _APPRISE_SCRIPT]
        send("Apprise", apprise, json.dumps({"urls": urls, **text}))
    return "; ".join(failures)


def notify(workspace: Workspace, event: str, key: str, title: str, body: str) -> None:
    """Send at most one message for each `event` and `key`."""
    with suppress(GatedeckError):
        settings = workspace.config().notify
        urls = [*settings.urls, *os.environ.get(URLS_VARIABLE, "").split()]
        if not settings.command and not urls:
            return
        message = Notification(
            event=event,
            title=f"gatedeck: {one_line(title, 200)}",
            body=one_line(body),
            workspace=str(workspace.root),
            at=clock.now(),
        )
        workspace.hide_runs_from_git()
        path = _folder(workspace) / f"{digest([event, key])[:16]}.json"
        # Of several processes that see one event, only the first to record it sends.
        if not write_once(path, to_json(message)):
            return
        failure = _deliver(workspace, settings, urls, message)
        if failure:
            write_json(path, message.model_copy(update={"failure": failure}))


def report_failures(workspace: Workspace, source: Source) -> None:
    """List, as problems, the failures since the last message that got through."""
    sent: dict[Path, Notification] = {}
    for path in source.files(_folder(workspace)):
        message = source.record(Notification, path)
        if message:
            sent[path] = message
    for path in sorted(sent, key=lambda path: sent[path].at, reverse=True):
        failure = sent[path].failure
        if not failure:
            break
        problem = f"notification not delivered: {failure}; check [notify]"
        source.report(FileError(path, problem))
