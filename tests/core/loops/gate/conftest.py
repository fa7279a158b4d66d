import pytest
from gate_helpers import BASELINE
from helpers import baseline


@pytest.fixture
def repo(space):
    """A clean repository with the domain `d`: baseline 0.94, threshold 0.02."""
    protected = ["Tests/**/*.cs", "schéma/*", "src/Schema.cs"]
    space.write(BASELINE, baseline(0.94, protected=protected))
    for name in ("src/model.py", "src/Schema.cs", "Tests/deep/Old.cs"):
        space.write(name, name)
    space.commit()
    return space
