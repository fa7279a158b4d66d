import pytest
from helpers import foreign_claim

SECONDS = {"wall_clock_seconds": 900, "gpu_ids": [0, 1]}
COSTS = {
    "hours under another name": ({"cost.json": {"sum_cell_gpu_hours": 3.5}}, 3.5),
    "hours before seconds": ({"cost.json": SECONDS | {"gpu_hours": 0.25}}, 0.25),
    "GPU seconds": ({"cost.json": {"gpu_seconds": 1800}}, 0.5),
    "seconds and ids": ({"cost.json": SECONDS}, 0.5),
    "ids as text": ({"cost.json": {"total_time_min": 30, "gpu_ids": "0,1,2"}}, 1.5),
    "seconds without ids": ({"cost.json": {"wall_clock_seconds": 900}}, None),
    "a budget": ({"cost.json": {"gpu_hours_budget": 9}}, None),
    "a nested repeat": ({"cost.json": SECONDS, "out/cost.json": SECONDS}, 0.5),
    "steps side by side": ({"a/cost.json": SECONDS, "b/cost.json": SECONDS}, 1),
    "a step that does not say": ({"a/cost.json": SECONDS, "b/cost.json": {}}, None),
    "parts": ({"cost.json": {"a": {"gpu_hours": 1}, "b": {"gpu_hours": 2}}}, 3),
}


@pytest.mark.parametrize(("files", "hours"), COSTS.values(), ids=COSTS)
def test_gpu_hours(space, files, hours):
    foreign_claim(space, variants=[None])
    for name, content in files.items():
        space.write(f"verify/C1_first/variants/model-swap-0/{name}", content)
    assert space.run("claims", "--json").json[0]["variants"][0]["gpu_hours"] == hours
