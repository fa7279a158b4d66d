import pytest
from vendor import serving


@pytest.fixture
def server():
    with serving(lambda *_: {"probability": 0.9}) as served:
        yield served
