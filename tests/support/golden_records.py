"""A small numerical record, ways to alter it, and the commands that judge it."""

import copy

GOLDEN = {
    "schema": 2,
    "seed": 7,
    "portable_tolerance": {"rtol": 1e-6, "atol": 1e-4},
    "strict_tolerance": {"rtol": 1e-12, "atol": 1e-8},
    "feature_tolerance": {"rtol": 1e-4, "atol": 1e-3},
    "feature": {"frames": 2, "values": 6, "mean": 5.0, "sha256": "aa"},
    "trajectory": [
        {"total": -167937.0, "delta": None, "items": 3},
        {"total": -160000.0, "delta": 4.0, "items": 3},
    ],
    "export": {"norm": 1.0},
}
UPDATE = ("golden", "update", "--reason", "new front end", "--no-wait")
# As a value for `changed`, this deletes the field.
REMOVED = object()


def changed(**changes):
    """A copy of GOLDEN. `trajectory__0__total=1.0` sets that field of pass 1."""
    record = copy.deepcopy(GOLDEN)
    for path, value in changes.items():
        keys = [int(part) if part.isdigit() else part for part in path.split("__")]
        *parent_keys, last_key = keys
        parent = record
        for key in parent_keys:
            parent = parent[key]
        if value is REMOVED:
            del parent[last_key]
        else:
            parent[last_key] = value
    return record


def check_files(space, observed, *options, golden=GOLDEN):
    """Write two records, and run `golden check` on them."""
    space.write("golden.json", golden)
    space.write("observed.json", observed)
    return space.run("golden", "check", "golden.json", "observed.json", *options)
