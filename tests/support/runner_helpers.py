"""A small real loop, whose metric is the number in src/value."""

from gate_helpers import BASELINE, HISTORY
from helpers import baseline

# It exits 1, which is an oracle's way to say that some items failed.
ORACLE = (
    r'echo "{\"metric_value\": $(cat src/value), \"worst_item\": \"w\"}" > "$1"; exit 1'
)
# For a proposer that is to pause until the test creates ../go.
WAIT_FOR_GO = "touch ../waiting; until [ -e ../go ]; do sleep 0.02; done"


def set_value(value):
    """The shell line of an edit that makes the metric `value`."""
    return f"printf {value} > src/value"


def make_loop(space, *edits, oracle=ORACLE, settings=""):
    """Commit a loop whose proposer runs the next of `edits`, in a shell, each cycle."""
    cases = [f"{number}) {edit};;" for number, edit in enumerate(edits, 1)]
    proposer = ["cat > ../brief.json", "case $GATEDECK_ITERATION in", *cases, "esac"]
    space.write("propose.sh", "\n".join(proposer))
    space.write("oracle.sh", oracle)
    space.write(".gitignore", "data/\n")
    space.write("data/labels", "true labels")
    space.write("src/value", "0.5")
    space.write(BASELINE, baseline(0.5, protected=["oracle.sh", "data/*"]))
    config = [
        "[loops.d]",
        'oracle = ["sh", "oracle.sh", "{last}"]',
        'propose = ["sh", "propose.sh"]',
        f"max_cycles = {len(edits)}",
        settings,
    ]
    space.write("gatedeck.toml", "\n".join(config))
    space.commit()


def run_to_end(space):
    """Run `gatedeck loop run`, and return its summary."""
    result = space.run("loop", "run", "d", "--json")
    assert result.out, result.err
    return result.json


def gate_reasons(space):
    """The reason of each verdict in the history. That of a pass is None."""
    return [row["reason"] for row in space.rows(HISTORY) if "verdict" in row]
