import pytest
from gate_helpers import configure_and_edit, gate

SETTINGS = (
    "[loops.d.drift]",
    'reference = "golden.json"',
    'command = ["cat", "src/out"]',
    "max_distance = 0.01",
)


@pytest.mark.parametrize(
    ("vector", "reason", "diagnostic"),
    [
        ([2, 0], None, "checked metric, paths, drift"),
        ([1, 1], "roundtrip_drift", "chord moved by 0.29"),
        ([0, 0], "roundtrip_drift", "chord is malformed;"),
        (None, "roundtrip_drift", "chord is missing;"),
    ],
)
def test_drift(repo, vector, reason, diagnostic):
    repo.write("golden.json", {"chord": [1, 0]})
    configure_and_edit(repo, *SETTINGS)
    repo.write("src/out", {"chord": vector})
    verdict = gate(repo)
    assert verdict["reason"] == reason
    assert diagnostic in verdict["diagnostic"]


def test_without_a_reference_nothing_passes(repo):
    repo.write("src/out", {"chord": [1, 0]})
    configure_and_edit(repo, *SETTINGS)
    assert "golden.json is missing, so" in gate(repo)["diagnostic"]
    repo.write("golden.json", {})
    repo.commit()
    assert "golden.json is empty, so" in gate(repo)["diagnostic"]
