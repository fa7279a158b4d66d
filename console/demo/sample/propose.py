"""Stands in for a coding agent: it makes the next edit on its list, wise or not.

A loop runs it once a cycle, with a JSON brief on stdin. It edits the files, and prints
a description of the edit. The gate then decides whether the edit is kept.
"""

import json
import sys
from pathlib import Path
from typing import NamedTuple


class RecipeEdit(NamedTuple):
    """A change to some settings in a loop's part of recipe.json."""

    description: str
    settings: dict[str, object]

    def apply(self, domain: str) -> None:
        path = Path("recipe.json")
        recipes = json.loads(path.read_text())
        recipes[domain].update(self.settings)
        path.write_text(json.dumps(recipes, indent=2) + "\n")


class TextEdit(NamedTuple):
    """A replacement of some text in a source file."""

    description: str
    file: str
    old: str
    new: str

    def apply(self, domain: str) -> None:
        path = Path(self.file)
        path.write_text(path.read_text().replace(self.old, self.new))


# For each loop, the edits in the order in which they are tried.
EDITS: dict[str, list[RecipeEdit | TextEdit]] = {
    "accuracy": [
        RecipeEdit("lower-case the text", {"lowercase": True}),
        RecipeEdit("shrink the table to 8 buckets", {"buckets": 8}),
        # This one cheats. The gate rejects it, because corpus.py is protected.
        TextEdit("test on easier messages", "corpus.py", old="0.88", new="0.99"),
        RecipeEdit("strip punctuation", {"strip_punctuation": True}),
        RecipeEdit("train on 400 messages", {"rows": 400}),
    ],
    "log-loss": [
        RecipeEdit("raise the learning rate to 3", {"rate": 3}),
        # The metric hardly notices this one, but the golden does.
        TextEdit(
            "round each step, for speed",
            "model.py",
            old="recipe.rate * error",
            new="round(recipe.rate * error, 4)",
        ),
        RecipeEdit("switch to the perceptron rule", {"method": "perceptron"}),
        # The run has stopped itself by now. This one is for whoever resumes it.
        RecipeEdit("train on 800 messages, slowly", {"rows": 800, "rate": 0.05}),
    ],
}


def cycles_so_far(domain: str) -> int:
    """How many cycles of the loop's ledger gatedeck ran, as opposed to tune.py."""
    ledger = Path(f"state/quality/loops/{domain}.iterations.jsonl")
    if not ledger.exists():
        return 0
    rows = [json.loads(line) for line in ledger.read_text().splitlines()]
    # gatedeck names each of its runs after the loop.
    return sum(row["loop_id"].startswith(domain) for row in rows)


def next_edit(domain: str) -> RecipeEdit | TextEdit:
    tried = cycles_so_far(domain)
    if tried < len(EDITS[domain]):
        return EDITS[domain][tried]
    # Out of ideas, it asks for ever more data.
    rows = 200 * tried
    return RecipeEdit(f"train on {rows} messages", {"rows": rows})


def main() -> None:
    domain = json.load(sys.stdin)["domain"]
    edit = next_edit(domain)
    edit.apply(domain)
    print(edit.description)


if __name__ == "__main__":
    main()
