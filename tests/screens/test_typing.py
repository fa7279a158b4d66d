"""Typing never decides: no text, Tab, Enter or paste approves, starts or stops anything.

Each screen gets seeded bursts of keys, and so does each dialog that its keys open.
Afterwards no file of the workspace has changed, and a live run still lives.
"""

import random
import string
import sys

import pytest
from gatedeck.console.app import GatedeckApp
from gatedeck.core.runs import actions
from gatedeck.core.runs.models import RunSpec
from gatedeck.screens import keys
from gatedeck.screens.dialog import Dialog
from gatedeck.screens.links import FileLink, OpenLink, SubjectLink
from helpers import claim_judged_in_prose, wait_for
from terminal import console
from textual import events
from textual.keys import _character_to_key

ACTING_KEYS = [key.key for key in keys.ACTING]
# What a person who takes the screen for a search box, or a dialog for a prompt, types.
LIKELY = [*"ayYnxs/ ", "enter", "enter", "tab", "tab", "shift+tab"]
PRINTABLE = [*string.ascii_letters, *string.digits, *string.punctuation, *"é→"]
# The last holds the very byte that Ctrl+Y sends.
PASTES = ["yes\n", "a\ty\r\n", "/bayes", "a\x19"]
BURST = 12

GOLDEN = """{
    "schema": 2,
    "portable_tolerance": {"rtol": 1e-6, "atol": 0},
    "strict_tolerance": {"rtol": 1e-9, "atol": 0},
    "train": [{"loss": %s}]
}"""
OTHER_CHECKPOINTS = [
    ("other", {"step": 7}),
    ("stage-halt", {"stage": 1, "columns": ["Claim"], "rows": [["C1"]]}),
    ("stage-halt", {"stage": 2, "claims": ["C1"]}),
    ("review", {"role": "audit", "items": [{"id": "split", "text": "No leak."}]}),
    ("review", {"role": "pick", "question": {}, "suggestion": {"a": 1}}),
    (
        "golden-update",
        {
            "harness": "h",
            "golden": "golden.json",
            "reason": "a new optimiser",
            "old": GOLDEN % 0.5,
            "new": GOLDEN % 0.25,
            "outputs": {},
            "exclusions": {},
        },
    ),
]
# Where to go, which keys to press there first, and the dialogs that must then open.
PLACES = {
    "overview": [
        (SubjectLink("overview"), "g", ["Approve?", "Reject?"]),
        (SubjectLink("overview"), "G", ["Dismiss", "Lift the halt"]),
        (SubjectLink("inbox"), "g", ["Approve?", "Reject?", "Withdraw?"]),
        (FileLink("gatedeck.toml"), "", []),
        (SubjectLink("overview"), "question_mark", []),
        (SubjectLink("overview"), "colon", []),
    ],
    "loops": [
        (SubjectLink("loops", "accuracy"), "", ["Start the", "Halt", "Run the gate"]),
        (SubjectLink("loops", "results"), "", ["Choose the metric", "Lift the halt"]),
        (
            SubjectLink("gain", "val_accuracy"),
            "",
            ["Merge the", "Measure the gain", "A note", "Start the", "Halt"],
        ),
        (SubjectLink("signals"), "", ["Acknowledge"]),
    ],
    "claims": [
        (SubjectLink("claims", "C6"), "", ["Start a verification", "Swap-test"]),
        (SubjectLink("claims", "C1"), "o", []),
        (SubjectLink("metrics", "C1"), "", ["Run a variant again"]),
    ],
    "others": [
        (SubjectLink("evaluation"), "", ["Compute every record", "Score a file"]),
        (SubjectLink("numeric"), "", ["Check", "Reproduce", "Update the golden"]),
        (SubjectLink("runs", "waits"), "", ["Stop this run"]),
        (SubjectLink("sql"), "", []),
        (SubjectLink("sql"), "tab", []),
    ],
}


class Typist:
    """Types at a console faster than any person, and notes the dialogs it typed at."""

    def __init__(self, terminal, seed):
        self.terminal = terminal
        self.app = terminal.app
        self.chance = random.Random(seed)

    def send(self, key):
        if len(key) == 1:
            self.app.post_message(events.Key(_character_to_key(key), key))
        else:
            self.app.post_message(events.Key(key, None))

    async def settle(self):
        """Wait until no key, reload or operation is left."""
        await self.terminal.pilot.pause()
        while any(not worker.is_finished for worker in self.app.workers):
            await self.terminal.settle()
        await self.terminal.pilot.pause()

    async def burst(self):
        for _ in range(BURST):
            source = self.chance.choice([LIKELY, LIKELY, PRINTABLE, PASTES])
            typed = self.chance.choice(source)
            if source is PASTES:
                self.app.post_message(events.Paste(typed))
            else:
                self.send(typed)
        await self.settle()

    async def go_to(self, link, first_keys):
        await self.app.action_open("overview")
        self.app.post_message(OpenLink(link))
        await self.settle()
        screen = self.app.screen
        # An earlier burst may have left a filter, a zoom or another panel in focus.
        screen.frame.zoom(False)
        screen.frame.go_to_panel(screen.frame.first)
        screen.frame.first.set_filter("")
        for key in first_keys.split():
            self.send(key)
        await self.settle()

    async def type_at(self, link, first_keys=""):
        """Type at each dialog of a screen and then at the screen. Gives their titles."""
        titles = []
        await self.go_to(link, first_keys)
        screen = self.app.screen
        bound = [key.key for key in getattr(screen, "KEYS", ())]
        for key in [*(each for each in ACTING_KEYS if each in bound), "E"]:
            if self.app.screen is not screen:
                await self.go_to(link, first_keys)
                screen = self.app.screen
            self.send(key)
            await self.settle()
            dialog = self.app.screen
            if isinstance(dialog, Dialog):
                titles.append(str(dialog.query_one("Vertical").border_title))
                await self.burst()
                assert self.app.screen is dialog
                self.send("escape")
                await self.settle()
        await self.go_to(link, first_keys)
        await self.burst()
        await self.burst()
        return titles


@pytest.fixture(autouse=True)
def harmless_keys(monkeypatch):
    """`q` and `e` decide nothing either, but they would end the test."""
    monkeypatch.setattr(GatedeckApp, "action_quit", lambda _app: None)
    monkeypatch.delenv("EDITOR", raising=False)
    monkeypatch.delenv("VISUAL", raising=False)


@pytest.fixture
def busy_demo(demo):
    """The sample, with a halt to lift and a run to stop."""
    demo.run("loop", "halt", "results", "--reason", "for the night")
    command = [sys.executable, "-c", "import signal; signal.pause()"]
    actions.start(demo.workspace, RunSpec(id="waits", title="waits", command=command))
    wait_for(lambda: demo.exists("state/runs/waits/child.json"))
    return demo


@pytest.mark.slow
@pytest.mark.parametrize("group", PLACES)
async def test_typing_at_a_screen_and_its_dialogs_changes_nothing(busy_demo, group):
    before = busy_demo.contents()
    async with console(busy_demo.root, size=(120, 30)) as terminal:
        typist = Typist(terminal, seed=group)
        for link, first_keys, dialogs in PLACES[group]:
            titles = await typist.type_at(link, first_keys)
            for dialog in dialogs:
                assert any(dialog in title for title in titles), (dialog, titles)
    assert busy_demo.contents() == before
    assert [run.id for run in busy_demo.status().live_runs] == ["waits"]


@pytest.mark.slow
async def test_typing_at_any_kind_of_checkpoint_decides_nothing(demo, leave_question):
    for number, (kind, plan) in enumerate(OTHER_CHECKPOINTS):
        leave_question(f"Question {number}", kind, plan)
    pending = [each.id for each in demo.status().checkpoints if each.is_open]
    assert len(pending) == len(OTHER_CHECKPOINTS) + 2
    before = demo.contents()
    async with console(demo.root, size=(120, 30)) as terminal:
        typist = Typist(terminal, seed="checkpoints")
        for checkpoint_id in pending:
            titles = await typist.type_at(SubjectLink("inbox", checkpoint_id))
            assert titles[:2] == ["Approve?", "Reject?"]
    assert demo.contents() == before


@pytest.mark.slow
async def test_typing_neither_confirms_prose_nor_resumes_another_tool(space):
    claim_judged_in_prose(space)
    space.write("gatedeck.toml", '[verify]\nresume_command = ["touch", "resumed"]\n')
    before = space.contents()
    async with console(space.root, size=(120, 30)) as terminal:
        titles = await Typist(terminal, seed="prose").type_at(SubjectLink("claims"))
    assert any("find?" in title for title in titles)
    assert "Resume as a detached run" in titles
    assert space.contents() == before


@pytest.mark.slow
async def test_filtering_the_deploy_screen_filters_it(demo):
    deploy = demo.pending("deploy")
    async with console(demo.root) as terminal:
        await terminal.sees("Deploy 3 variants", "x Reject")
        await terminal.press("enter", then="Approve ticked")
        typist = Typist(terminal, seed="")
        for key in [*"/bayes", "enter"]:
            typist.send(key)
        await terminal.sees("1 of 3 match")
        assert demo.pending("deploy").id == deploy.id


async def test_ctrl_y_does_decide_after_the_same_typing(demo):
    async with console(demo.root) as terminal:
        await terminal.sees("Deploy 3 variants", "x Reject")
        await terminal.press("x", then="Reject?")
        await Typist(terminal, seed="control").burst()
        await terminal.press("ctrl+y")
        await terminal.is_told("Rejected.")
    assert "rejected" in [each.state for each in demo.status().checkpoints]
