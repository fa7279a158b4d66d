"""What a record needs in order to serve as a golden."""

import math

import pytest
from golden_records import REMOVED, changed, check_files


@pytest.mark.parametrize(
    "golden",
    [
        {"seed": 1, "float_tolerance": {}},
        changed(schema=3),
        changed(portable_tolerance=REMOVED),
        changed(portable_tolerance__rtol=math.inf),
    ],
    ids=["no stage", "unknown schema", "no tolerance", "infinite tolerance"],
)
def test_a_golden_that_cannot_judge_is_bad_input(space, golden):
    result = check_files(space, golden, golden=golden)
    assert result.code == 2
    assert "golden.json" in result.err
