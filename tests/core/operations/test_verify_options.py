import pytest
from gatedeck.core.base.errors import BadInput
from gatedeck.core.operations.verify_options import (
    parse_dimensions,
    parse_gpus,
    parse_stages,
)


@pytest.mark.parametrize(
    ("parse", "text", "expected"),
    [
        (parse_dimensions, "Method, dataset method", ["method", "dataset"]),
        (parse_dimensions, "", ["model"]),
        (parse_stages, "2,1", [1, 2]),
        (parse_stages, "3", []),
        (parse_stages, "None", []),
        (parse_gpus, "4, 5,4", [4, 5]),
        (parse_gpus, "auto", []),
    ],
)
def test_a_list_is_read_as_people_type_it(parse, text, expected):
    assert parse(text) == expected


@pytest.mark.parametrize(
    ("parse", "text", "cure"),
    [
        (parse_dimensions, "model,seed", "seed is no dimension"),
        (parse_stages, "", "expected 1, 2, 3, or none"),
        (parse_stages, "4", "expected 1, 2, 3, or none"),
        (parse_gpus, "-1", "device numbers"),
        (parse_gpus, "10000", "device numbers"),
    ],
)
def test_a_wrong_list_is_refused_with_its_cure(parse, text, cure):
    with pytest.raises(BadInput, match=cure):
        parse(text)
