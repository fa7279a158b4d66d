from pathlib import Path

import pytest
from domains import BASELINE, loop_status
from helpers import baseline


@pytest.mark.parametrize(
    ("marker", "halted"),
    [
        ('{"schema_version": 1, "reason": "x"}', True),
        ('{"schema_version": 1, "expires_at": "2020-01-01T00:00:00Z"}', False),
        ('{"schema_version": 1, "exempt_agents": ["auto-optimize"]}', False),
        ("{broken", True),
    ],
)
def test_the_machine_wide_halt(space, marker, halted):
    space.write(BASELINE, baseline())
    space.write(Path.home() / ".demerzel/HALT-ALL", marker)
    assert loop_status(space)["halted"] is halted
