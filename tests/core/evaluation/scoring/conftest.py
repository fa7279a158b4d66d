import pytest
from vendor import serving


@pytest.fixture
def vendor():
    """A loopback vendor that is sure which of the texts are attacks."""

    def answer(_system, user):
        return {"probability": 0.9 if "attack" in user else 0.02}

    with serving(answer) as served:
        yield served
