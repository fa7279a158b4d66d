"""The manual's examples are run in the sample, in the order of each page."""

import re
import runpy
import shlex
import textwrap

import pytest
from gatedeck.console.cli import gatedeck
from gatedeck.core.config.load import parse_config
from gatedeck.store.database import Database
from helpers import PROJECT, Space
from transcripts import Shell, is_shown_by

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
NO_TOPIC = ("architecture", "glossary", "performance")
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\s*)?```(\w+)\n(.*?)\n *```", re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if re.search("```(console|sh|toml)", p.read_text())],
    ids=lambda p: p.name,
)
def test_examples(demo, page):
    shell = Shell(demo.root, PROJECT)
    for name, language, block in BLOCK.findall(page.read_text()):
        text = textwrap.dedent(block)
        if name:
            Space(shell.folder).write(name, text + "\n")
        elif language == "toml":
            parse_config(text, page)
        elif language == "python":
            shell.run(shlex.join(["python", "-W", "error", "-c", text]))
        elif language == "console":
            shell.follow(text)
        if language == "sh":
            for line in text.splitlines():
                shell.run(line)


@pytest.mark.parametrize(
    "page", [p for p in PAGES[1:] if p.stem not in NO_TOPIC], ids=lambda p: p.name
)
def test_a_topic_opens_with_a_worked_example(page):
    opening = re.split(r"^(?:## |\|)", page.read_text(), flags=re.MULTILINE)[0]
    assert "```console" in opening


@pytest.mark.parametrize(
    ("shown", "is_true"),
    [
        ("kept 7b1b580 in 3 s\n  gain +0.25\ndone", True),
        ("kept…\n…\ndone", True),
        ("kept 7b1b580 in 3 s\n  gain +0.26\ndone", False),
        ("kept 7b1b580 in 3 s\ndone", False),
        ("", False),
    ],
)
def test_an_example_must_show_what_is_printed(shown, is_true):
    printed = "kept 0123abc in 12 s\ngain   +0.25\n\ndone\n"
    assert is_shown_by(printed, shown) == is_true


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
