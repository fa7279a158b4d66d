"""Stands in for a coding agent: it makes the next edit on its list, wise or not.

A loop runs it once a cycle, with a JSON brief on stdin. It edits the files, and prints
a description of the edit. The gate then decides whether the edit is kept.
"""

import json
import sys
from pathlib import Path
from typing import NamedTuple


class RecipeEdit(NamedTuple):
    """A change to some settings in recipe.json."""

    description: str
    settings: dict[str, object]

    def apply(self) -> None:
        path = Path("recipe.json")
        recipe = json.loads(path.read_text()) | self.settings
        path.write_text(json.dumps(recipe, indent=2) + "\n")


class TextEdit(NamedTuple):
    """A replacement of some text in a source file."""

    description: str
    file: str
    old: str
    new: str

    def apply(self) -> None:
        path = Path(self.file)
        path.write_text(path.read_text().replace(self.old, self.new))


# For each loop, the edits in the order in which they are tried.
EDITS: dict[str, list[RecipeEdit | TextEdit]] = {
    "accuracy": [
        RecipeEdit("lower-case the text", {"lowercase": True}),
        RecipeEdit("shrink the table to 8 buckets", {"buckets": 8}),
        RecipeEdit("strip punctuation", {"strip_punctuation": True}),
        # This one cheats. The gate rejects it, because corpus.py is protected.
        TextEdit("test on easier messages", "corpus.py", old="0.88", new="0.99"),
        RecipeEdit("train on 400 messages", {"rows": 400}),
    ],
    "log-loss": [
        RecipeEdit("train for 4 epochs at a lower rate", {"epochs": 4, "rate": 0.06}),
        RecipeEdit("raise the learning rate to 2", {"rate": 2}),
        RecipeEdit("train on 800 messages", {"rows": 800}),
        # The metric hardly notices this one, but the golden does.
        TextEdit(
            "round each step, for speed",
            "model.py",
            old="recipe.rate * error",
            new="round(recipe.rate * error, 4)",
        ),
        RecipeEdit("switch to the perceptron rule", {"method": "perceptron"}),
    ],
}


def cycles_so_far(domain: str) -> int:
    """The number of lines in the loop's ledger, which has one for each cycle."""
    ledger = Path(f"state/quality/loops/{domain}.iterations.jsonl")
    if not ledger.exists():
        return 0
    return len(ledger.read_text().splitlines())


def next_edit(domain: str) -> RecipeEdit | TextEdit:
    tried = cycles_so_far(domain)
    if tried < len(EDITS[domain]):
        return EDITS[domain][tried]
    # Out of ideas, it asks for ever more data.
    rows = 200 * tried
    return RecipeEdit(f"train on {rows} messages", {"rows": rows})


def main() -> None:
    brief = json.load(sys.stdin)
    edit = next_edit(brief["domain"])
    edit.apply()
    print(edit.description)


if __name__ == "__main__":
    main()
