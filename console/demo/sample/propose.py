"""Stands in for a coding agent: it makes the next edit on its list, whether wise or not."""

import json
import sys
from pathlib import Path

# A change to the recipe, or a file with the text to replace in it.
Edit = dict[str, object] | tuple[str, str, str]
IDEAS: dict[str, list[tuple[str, Edit]]] = {
    "accuracy": [
        ("lower-case the text", {"lowercase": True}),
        ("shrink the table to 8 buckets", {"buckets": 8}),
        ("strip punctuation", {"strip_punctuation": True}),
        ("test on easier messages", ("corpus.py", "0.88", "0.99")),
        ("train on 400 messages", {"rows": 400}),
    ],
    "log-loss": [
        ("train for 4 epochs at a lower rate", {"epochs": 4, "rate": 0.06}),
        ("raise the learning rate to 2", {"rate": 2}),
        ("train on 800 messages", {"rows": 800}),
        (
            "round each step, for speed",
            ("model.py", "recipe.rate * error", "round(recipe.rate * error, 4)"),
        ),
        ("switch to the perceptron rule", {"method": "perceptron"}),
    ],
}

domain = json.load(sys.stdin)["domain"]
ledger = Path(f"state/quality/loops/{domain}.iterations.jsonl")
tried = len(ledger.read_text().splitlines()) if ledger.exists() else 0
more: tuple[str, Edit] = f"train on {200 * tried} messages", {"rows": 200 * tried}
description, edit = IDEAS[domain][tried] if tried < len(IDEAS[domain]) else more
if isinstance(edit, tuple):
    Path(edit[0]).write_text(Path(edit[0]).read_text().replace(edit[1], edit[2]))
else:
    Path("recipe.json").write_text(
        json.dumps(json.loads(Path("recipe.json").read_text()) | edit, indent=2) + "\n"
    )
print(description)
