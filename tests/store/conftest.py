import pytest
from gatedeck.store.index import Index


@pytest.fixture
def index(space):
    """An Index of the test's workspace, which has not read anything yet."""
    return Index(space.workspace)
