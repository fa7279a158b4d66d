"""Required fields, partitions and latency."""

import pytest
from gate_helpers import LAST_JSON, configure_and_edit, gate, snapshot_path


def test_required_fields(repo):
    configure_and_edit(repo, 'required_fields = ["a.b", "c"]')
    assert gate(repo)["reason"] == "snapshot_schema_break"
    # A run that crossed midnight.
    repo.write(snapshot_path(-1), {"a": {"b": 0}, "c": False})
    assert gate(repo)["verdict"] == "pass"
    repo.write(snapshot_path(), {"a": {"b": 0}, "c": None})
    assert gate(repo)["detail"]["missing_fields"] == ["c"]


@pytest.mark.parametrize(
    ("parts", "reason"),
    [
        ([{"partition": "a", "mean": 0.8}], None),
        ([{"partition": "a", "mean": 0.79}], "partition_regression"),
        ([], "partition_regression"),
    ],
)
def test_partitions(repo, parts, reason):
    earlier = {"score": 0.94, "parts": [{"partition": "a", "mean": 0.9}]}
    repo.write(snapshot_path(-3), earlier)
    configure_and_edit(
        repo, 'partitions = [{path = "parts", value = "mean", threshold = 0.1}]'
    )
    repo.write(snapshot_path(), {"score": 0.99, "parts": parts})
    assert gate(repo, after=None)["reason"] == reason


@pytest.mark.parametrize(
    ("latency", "reason"),
    [(20, None), (21, "latency_regression"), (None, "latency_regression")],
)
def test_latency(repo, latency, reason):
    configure_and_edit(repo, 'latency = [{path = "ms", max = 20}]')
    repo.write(LAST_JSON, {"metric_value": 0.94, "ms": latency})
    assert gate(repo, after=None)["reason"] == reason
