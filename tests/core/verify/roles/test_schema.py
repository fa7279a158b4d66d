import hashlib
import json

import pytest
from gatedeck.core.base.files.records import Model
from gatedeck.core.verify.roles.questions import Critique, Swap
from gatedeck.core.verify.roles.schema import RELEASED_NAMES, answer_schema
from gatedeck.core.verify.roles.table import ROLES
from pydantic import Field

# The start of each schema's SHA-256. Unlike a checkpoint's digest it covers the order
# of the keys, which a prompt keeps.
RELEASED_DIGESTS = {
    "extract": "b25b8e39bea2e84d",
    "audit": "b87adafcec62635a",
    "pick": "f56b44ca353eaa11",
    "swaps": "a6781bb98524a798",
    "critique": "168dd02fd34f7fe6",
    "implement": "c95e4036fa863486",
    "review": "1b02bfaf72e098fa",
    "judge": "360a3b61f958c745",
}


@pytest.mark.parametrize("role", ROLES)
def test_each_schema_is_the_released_one(role):
    text = json.dumps(answer_schema(ROLES[role].answer))
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == RELEASED_DIGESTS[role]


def test_a_renamed_and_documented_model_gives_the_same_schema(monkeypatch):
    released = json.dumps(answer_schema(Critique))

    # This name sorts after SwapSettings, whereas the released one sorts before it.
    class Veto(Model):
        """An objection by another name."""

        tag: str
        reason: str
        replacement: Swap | None = None

    class PlanCritique(Model):
        """A critique by another name."""

        rejected: list[Veto]
        order: list[str] = Field(
            default=[], description="Tags, the most trusted test first."
        )

    monkeypatch.setitem(RELEASED_NAMES, Veto, "Objection")
    monkeypatch.setitem(RELEASED_NAMES, PlanCritique, "Critique")
    assert json.dumps(answer_schema(PlanCritique)) == released


def test_a_model_without_a_released_name_has_no_schema():
    class Unlisted(Model):
        text: str

    with pytest.raises(KeyError):
        answer_schema(Unlisted)
