"""Small real searches. The metric is the sum of the numbers in the files under src/."""

import json

from helpers import baseline

LEDGER = "state/quality/loops/score.iterations.jsonl"
HISTORY = "state/quality/score/loop-history.jsonl"
CONFIRMATIONS = "state/quality/score/confirmations.jsonl"
# It notes each of its runs in $OUTSIDE/runs. src/code is run first, if there is one.
ORACLE = """
echo "$GATEDECK_SEED $(git write-tree)" >> "$OUTSIDE/runs"
score=$(cat src/[a-b]* src/value 2>/dev/null | awk '{ sum += $1 } END { print sum }')
if [ -e src/code ]; then . src/code; fi
echo "score: $score"
"""
CRASH = "echo 'echo Traceback: boom >&2; exit 1' > src/code"


def set_value(value):
    return f"echo {value} > src/value"


def wait_until(name):
    """The shell line that pauses until $OUTSIDE/`name` exists."""
    return f'until [ -e "$OUTSIDE/{name}" ]; do sleep 0.02; done'


def signal(name):
    return f'touch "$OUTSIDE/{name}"'


def outside(space, name):
    return space.root.parent / name


def make_search(
    space, *edits, oracle=ORACLE, lower=False, start=1, extra="", **settings
):
    """Commit a search whose proposer runs the next of `edits`, in a shell, each try."""
    prelude = f"OUTSIDE='{space.root.parent}'\n"
    cases = [f"{number}) {edit};;" for number, edit in enumerate(edits, 1)]
    proposer = [
        'cat > "$OUTSIDE/brief-$GATEDECK_ITERATION.json"',
        'echo "edit $GATEDECK_ITERATION"',
        "case $GATEDECK_ITERATION in",
        *cases,
        "esac",
    ]
    space.write("propose.sh", prelude + "\n".join(proposer))
    space.write("oracle.sh", prelude + oracle)
    space.write(".gitignore", "data/\n*.ckpt\n")
    space.write("src/value", f"{start}\n")
    fields = baseline(start, None, lower=lower, protected=["oracle.sh", "data/*"])
    space.write("state/quality/score/baseline.json", fields)
    table = {
        "strategy": "search",
        "oracle": ["sh", "oracle.sh"],
        "read": "stdout",
        "propose": None if "agent" in settings else ["sh", "propose.sh"],
        "max_cycles": len(edits) or None,
        "confirm_at_end": False,
        **settings,
    }
    lines = [f"{k} = {json.dumps(v)}" for k, v in table.items() if v is not None]
    space.write("gatedeck.toml", "\n".join(["[loops.score]", *lines, extra]))
    space.commit()
    return space


def search(space, *options):
    """Run `gatedeck loop run`, and return its summary."""
    result = space.run("loop", "run", "score", "--json", *options)
    assert result.out, result.err
    return result.json


def verdicts(space):
    """The history's row of each try, by the try's number."""
    rows = [row for row in space.rows(HISTORY) if "verdict" in row]
    return sorted(rows, key=lambda row: (row["loop_id"], row["iteration"]))


def reasons(space):
    """Why each try was rejected. That of a kept one is None."""
    return [row["reason"] for row in verdicts(space)]


def oracle_runs(space):
    """The seed and the tree of each run of ORACLE."""
    path = outside(space, "runs")
    return path.read_text().splitlines() if path.exists() else []


def brief(space, number):
    return json.loads(outside(space, f"brief-{number}.json").read_text())


def needs_you(space):
    return {item.id: item for item in space.status().attention}


def noisy_oracle(deviation):
    """An oracle whose noise depends on the seed and on the code, as a trainer's does."""
    return ORACLE.replace(
        'echo "score: $score"',
        rf"""noise=$( (echo $GATEDECK_SEED; cat src/*) | cksum | cut -d' ' -f1)
awk -v s=$score -v n=$noise 'BEGIN {{
    printf "score: %.6f\n", s + {deviation} * 3.464 * (n % 10007 / 10007 - 0.5) }}'""",
    )
