"""The files of a loop's domain called "d", and how `status` reports it."""

import json

FOLDER = "state/quality/d"
BASELINE = f"{FOLDER}/baseline.json"
LEDGER = "state/quality/loops/d.iterations.jsonl"
# Its commits look like numbers, its crash is a discard, and its text is not quoted.
RESULTS_TSV = (
    "commit\tval_bpb\tmemory_gb\tstatus\tdescription\n"
    "1234567\t1.5\t2.0\tkeep\tfirst\n"
    '12e4567\t0.000000\t0.0\tdiscard\tsays "x\n'
    "0012345\t1.25\t2.0\tkeep\tbetter, smaller\n"
)


def loop_status(space):
    """The first loop in `gatedeck status --json`."""
    return space.run("status", "--json").json["loops"][0]


def indexed_iterations(index):
    """The iteration of each cycle that an Index holds, in the ledger's order."""
    rows = index.database.rows("SELECT iteration FROM cycles ORDER BY line")
    return [iteration for (iteration,) in rows]


def tsv(text):
    """A log written with spaces between its cells, and an underscore for an empty one."""
    rows = [line.split() for line in text.strip().splitlines()]
    return "".join(
        "\t".join("" if cell == "_" else cell for cell in row) + "\n" for row in rows
    )


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def log_status(space, text, name="results.tsv"):
    """How `status` reads a log that is given as for `tsv`."""
    space.write(name, tsv(text))
    return loop_status(space)
