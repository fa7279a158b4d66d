import compileall
import gc
import os
import shutil

import pytest
from gatedeck.core.base.files.locks import hold
from gatedeck.core.base.files.source import Source
from gatedeck.core.base.masking import secrets
from gatedeck.core.runs import actions, read
from helpers import PROJECT, Space
from hypothesis import settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None
)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers():
    # One more than the cores, since a test often waits for a process or a screen.
    return min(os.cpu_count() + 1, 16)


def pytest_sessionstart():
    # The tests start gatedeck thousands of times. Where Python may write no bytecode,
    # as on many CI machines, each start would compile the source again.
    for folder in ("console", "core", "screens", "store"):
        compileall.compile_dir(PROJECT / folder, quiet=1)


def pytest_collection_finish():
    # As the command does. Every full collection would walk all the imports and tests.
    gc.freeze()
    gc.set_threshold(200_000)


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch, request):
    """No test sees this machine's halt marker, journals, git settings or API keys."""
    if not request.node.get_closest_marker("integration"):
        monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    for name in list(os.environ):
        if name.startswith(
            (
                "GATEDECK_",
                "CLAUDE_",
                "LLM_",
                "OPENAI_",
                "ANTHROPIC_",
                "LAKERA_",
                "GIT_",
                "NO_COLOR",
                "XDG_",
                "PRE_COMMIT",
            )
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "2")
    for index, (key, value) in enumerate(
        {"user.name": "Test", "user.email": "test@localhost"}.items()
    ):
        monkeypatch.setenv(f"GIT_CONFIG_KEY_{index}", key)
        monkeypatch.setenv(f"GIT_CONFIG_VALUE_{index}", value)
    secrets.cache_clear()


@pytest.fixture
def space(tmp_path):
    made = Space(tmp_path / "space")
    yield made
    for run in read.load_all(made.workspace, Source(made.root)):
        if run.live:
            made.run("runs", "stop", run.id)
            actions.wait(made.workspace, run.id)


@pytest.fixture(scope="session")
def built_demo(tmp_path_factory):
    """The sample, which the first worker to want it builds for all."""
    top = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        top = top.parent
    home = top / "demo"
    home.mkdir(exist_ok=True)
    with hold(home / "lock", wait=True):
        if not (home / "built").exists():
            env = {"HOME": str(home), "PATH": os.environ["PATH"]}
            with Space(home).spawn("demo", "sample", "--no-open", env=env) as process:
                assert process.wait() == 0, process.stderr.read()
            (home / "built").touch()
    return home / "sample"


@pytest.fixture
def demo(built_demo, space):
    shutil.copytree(built_demo, space.root, dirs_exist_ok=True)
    return space


@pytest.fixture
def secret(monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", "sk-test-0123456789abcdef")
    secrets.cache_clear()
    return "sk-test-0123456789abcdef"
