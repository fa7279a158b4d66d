import threading

import pytest
from textual.widget import Widget


@pytest.fixture(autouse=True)
def widgets_in_threads():
    """Fail any test in which a screen or a widget reaches a thread but the UI's.

    It sees each call of the screens' or Textual's code in the threads that the test
    starts, and looks among the arguments and the closure.
    """
    offenders = set()

    def check_call(frame, event, _argument):
        if event != "call":
            return
        module = frame.f_globals.get("__name__", "")
        if not module.startswith(("gatedeck.screens", "textual")):
            return
        if any(isinstance(value, Widget) for value in frame.f_locals.values()):
            offenders.add(frame.f_code.co_qualname)

    previous_hook = threading.getprofile()
    threading.setprofile(check_call)
    yield offenders
    threading.setprofile(previous_hook)
    assert not offenders


@pytest.fixture
def ask_to_deploy(space):
    """The arguments of a command that asks about two variants, bound to train.py."""
    variants = [
        {"id": "small", "command": ["train", "a"], "gpu_hours": 1.5},
        {"id": "large", "gpu_hours": 40},
    ]
    space.write("plan.json", {"variants": variants})
    space.write("train.py", "v1")
    options = "--kind deploy --plan plan.json --bind train.py --json"
    return ["ask", "Two variants", *options.split()]


@pytest.fixture
def leave_question(space):
    """A function that opens a checkpoint with a plan, and does not wait for it."""

    def ask(title, kind, plan):
        space.write("plan.json", plan)
        space.run("ask", title, "--kind", kind, "--plan", "plan.json", "--timeout", 0)

    return ask
