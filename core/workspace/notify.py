"""Telling the operator, from the process that caused the event. A failure is recorded and never raised."""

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
from ..base.process import fill, run_command
from ..base.text import one_line
from ..base.values import digest
from ..config.notify import NotifySettings
from .roots import Workspace

URLS_VARIABLE = "GATEDECK_NOTIFY_URLS"
# A child process, so that one time limit covers every service and no URL appears in a command line.
_APPRISE = """
import json, sys
try:
    import apprise
except ImportError:
    sys.exit("install gatedeck with the notify extra")
event, sender = json.load(sys.stdin), apprise.Apprise()
if not all([sender.add(url) for url in event["urls"]]):
    sys.exit("a URL is not one that Apprise knows")
sys.exit(0 if sender.notify(title=event["title"], body=event["body"]) else "a service refused or was unreachable")
"""


class Notification(Record):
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
    deliveries: list[tuple[str, list[str], str]] = []
    if settings.command:
        command = fill(settings.command, {"title": message.title, "body": message.body})
        deliveries.append(("the notify command", command, to_json(message)))
    if urls:
        event = json.dumps({"urls": urls, "title": message.title, "body": message.body})
        deliveries.append(("Apprise", [sys.executable, "-P", "-c", _APPRISE], event))
    outcomes = [
        (
            name,
            run_command(command, workspace.root, settings.timeout_seconds, stdin=stdin),
        )
        for name, command, stdin in deliveries
    ]
    return "; ".join(
        f"{name} {outcome.summary}" for name, outcome in outcomes if outcome.failure
    )


def notify(workspace: Workspace, event: str, key: str, title: str, body: str) -> None:
    """Send at most one message for each `event` and `key`."""
    with suppress(GatedeckError):
        settings = workspace.config().notify
        urls = [*settings.urls, *os.environ.get(URLS_VARIABLE, "").split()]
        if not settings.command and not urls:
            return
        workspace.prepare()
        path = _folder(workspace) / f"{digest([event, key])[:16]}.json"
        message = Notification(
            event=event,
            title=f"gatedeck: {one_line(title, 200)}",
            body=one_line(body),
            workspace=str(workspace.root),
            at=clock.now(),
        )
        if write_once(path, to_json(message)) and (
            failure := _deliver(workspace, settings, urls, message)
        ):
            write_json(path, message.model_copy(update={"failure": failure}))


def report_failures(workspace: Workspace, source: Source) -> None:
    """List, as problems, the failures since the last message that got through."""
    paths = source.files(_folder(workspace))
    sent = [
        (message, path)
        for path in paths
        if (message := source.record(Notification, path))
    ]
    for message, path in sorted(sent, key=lambda pair: pair[0].at, reverse=True):
        if not message.failure:
            break
        source.report(
            FileError(
                path, f"notification not delivered: {message.failure}; check [notify]"
            )
        )
