"""What the commands say to a newcomer."""

import re
from pathlib import Path

import click
from click.testing import CliRunner
from gatedeck.console.cli import gatedeck
from helpers import claim_judged_in_prose

# Unless it is part of an option's name.
OUR_WORD = re.compile(
    r"(?<!--)\b(oracle|rung|asker|harness|producer|bound|domain)s?\b", re.IGNORECASE
)


def paths_of(command, path=()):
    yield path
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from paths_of(command.get_command(None, name), (*path, name))


def test_no_help_uses_a_word_of_our_own():
    for path in paths_of(gatedeck):
        result = CliRunner().invoke(gatedeck, [*path, "--help"])
        assert result.exit_code == 0, path
        assert OUR_WORD.findall(result.output) == [], path


def test_the_help_of_check_names_goldens_and_gains(space):
    text = space.run("status", "--help").out
    assert "golden" in text
    assert "overfit" in text


def test_a_confirmed_judgment_is_reported_in_a_sentence(space):
    claim_judged_in_prose(space)
    (claim,) = space.status().tree.claims
    said = space.run("judge", claim.id, "--finding", "supported").err
    assert f"Recorded. {claim.id} now holds (PASS)." in said


def test_the_sentences_above_the_metrics_have_short_numbers(demo):
    text = demo.run("claims", "C1", "--metrics").out
    assert "gain = 0.15\n" in text
    assert not re.search(r"\.\d{8}", text)


def test_init_names_a_workspace_that_is_not_the_current_folder(space, monkeypatch):
    space.write("gatedeck.toml", "")
    space.write("inner/train.py", "")
    monkeypatch.chdir(space.root / "inner")
    said = CliRunner().invoke(gatedeck, ["init", "--print"]).stderr
    assert f"using the workspace {Path.cwd().parent}" in said
    assert "using the workspace" not in space.run("init", "--print").err
