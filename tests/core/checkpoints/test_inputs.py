"""What a bound folder covers."""

import io
import sys

import pytest

ASK = ("ask", "Launch", "--bind", "cfg", "--timeout", 0)


@pytest.fixture
def approved(space):
    space.write("cfg/.hydra/config.yaml", "gpus: 1")
    space.write("../shared/model.yaml", "gpus: 1")
    (space.root / "cfg/model").symlink_to("../../shared")
    (space.root / "cfg/again").symlink_to(".")
    space.run(*ASK)
    space.run("approve", space.pending().id)
    return space


@pytest.mark.parametrize(
    "name", ["cfg/.hydra/config.yaml", "cfg/model/model.yaml", "cfg/.env"]
)
def test_a_dot_file_or_a_linked_one_makes_it_stale(approved, name):
    approved.write(name, "gpus: 64")
    assert approved.status().checkpoints[0].state == "stale"


@pytest.mark.parametrize("name", ["cfg/.a.yaml.swp", "cfg/__pycache__/a.pyc"])
def test_a_cache_does_not(approved, name):
    approved.write(name, "x")
    assert approved.run(*ASK).code == 0


def test_too_much_on_standard_input_is_refused(space, monkeypatch):
    piped = io.TextIOWrapper(io.BytesIO(b"x" * (8 * 2**20 + 1)))
    monkeypatch.setattr(sys, "stdin", piped)
    result = space.run("ask", "Look", "--detail", "-", "--timeout", 0)
    assert result.code == 2
    assert "standard input: is over the limit of 8 MiB" in result.err
