"""The manual's examples are run in the sample, in the order of each page."""

import os
import re
import runpy
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from gatedeck.console.cli import gatedeck
from gatedeck.core.config.load import parse_config
from gatedeck.store.database import Database
from helpers import PROJECT

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\s*)?```(\w+)\n(.*?)\n *```", re.DOTALL)


def with_checkpoint_ids(space, line):
    """`ID` is the newest pending checkpoint, and `SPEND_ID` the newest of that kind."""

    def checkpoint_id(match):
        kind = match[1] and match[1].lower().replace("_", "-")
        return space.pending(kind).id

    return re.sub(r"\b(?:(\w+)_)?ID\b", checkpoint_id, line)


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if re.search("```(sh|toml)", p.read_text())],
    ids=lambda p: p.name,
)
def test_examples(demo, page):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    def run(*command):
        return subprocess.run(
            command, cwd=demo.root, env=env, capture_output=True, text=True, timeout=180
        )

    for name, language, block in BLOCK.findall(page.read_text()):
        text = textwrap.dedent(block)
        if name:
            demo.write(name, text)
        elif language == "toml":
            parse_config(text, page)
        elif language == "python":
            assert not run(sys.executable, "-c", text).stderr
        if language == "sh":
            for line in text.splitlines():
                done = run("bash", "-c", with_checkpoint_ids(demo, line))
                _, _, stated_code = line.partition("# exits ")
                output = f"{line}\n{done.stdout}{done.stderr}"
                assert done.returncode == int(stated_code or 0), output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w-]", "", text.lower().replace(" ", "-"))
                for text in headings
            ]


def test_every_key_command_and_table_is_documented(space):
    keys = runpy.run_path(PROJECT / "docs/config_keys.py")
    assert keys["page"]() == keys["PAGE"].read_text(), "run `make docs`"
    tables = {name for (name,) in Database().rows("SHOW TABLES")} - {
        "ledger_rows",
        "journal_rows",
        "log_rows",
    }
    for name in (*gatedeck.list_commands(None), *tables):
        assert f"`{name}`" in (PROJECT / "docs/console.md").read_text()
    assert all(
        space.run(name, "--help").code == 0 for name in gatedeck.list_commands(None)
    )


def test_the_manual_names_only_source_files_that_exist():
    source_path = r"`((?:console|core|screens|store|tests)/[\w/.]*)`"
    for page in PAGES:
        for name in re.findall(source_path, page.read_text()):
            assert (PROJECT / name).exists(), f"{page.name} names {name}"
