"""A mistake in gatedeck.toml is named with its line, and spoils only its own table."""

from pathlib import Path

import pytest
from gatedeck.core.base.errors import FileError
from gatedeck.core.config.load import parse_config
from gatedeck.core.config.verify import SwapSettings

PATH = Path("gatedeck.toml")


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("[spend]\nsoft_limt = 1", 2, "spend.soft_limt; did you mean soft_limit?"),
        ("[spend]\nzzz = 1", 2, "use soft_limit, hard_limit, prices"),
        ('[loops.d]\n\noracle = "make it"', 3, "loops.d.oracle must be a list"),
        ("[loops.a]\nscale = 1\n[loops.b]\nscale = 0", 4, "loops.b.scale: Input"),
        ("\n[numeric.h]\ngolden = 'g.json'", 2, "numeric.h.producer: Field required"),
        ("format = 1\n= 2\n", 2, "is not valid TOML"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, line, message):
    with pytest.raises(FileError) as raised:
        parse_config(text, PATH)
    assert raised.value.line == line
    assert message in raised.value.message


def test_tables_without_a_mistake_still_apply():
    text = "[loops.good]\nscale = 2\n[loops.bad]\nscale = 0\n[spend]\nhard_limit = 9"
    errors = []
    config = parse_config(text, PATH, errors.append)
    assert len(errors) == 1
    assert list(config.loops) == ["good"]
    assert config.spend.hard_limit == 9


def test_a_claim_inherits_what_it_does_not_set():
    text = """
        [verify]
        results = "main.json"
        inputs = ["run.py"]
        parameters = {seed = 1, model = "small"}
        [verify.claims.c1]
        inputs = []
        parameters = {seed = 2}
    """
    claim = parse_config(text, PATH).verify.claim("C1")
    assert claim.results == "main.json"
    assert claim.inputs == []
    assert claim.parameters == {"seed": 2, "model": "small"}


def test_the_schema_of_a_swap_has_no_docstring_because_checkpoints_hash_it():
    assert "description" not in SwapSettings.model_json_schema()
