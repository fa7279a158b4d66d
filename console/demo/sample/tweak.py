"""Stands in for a coding agent in the overnight search: it changes one setting."""

import json
import random
import re
import sys
import time
from pathlib import Path

# The first night's ideas. Two of them help. The rest do harm, nothing, or crash.
IDEAS = [
    ("rate", 0.3),
    ("buckets", 256),
    ("epochs", 2.5),
    ("lowercase", True),
    ("epochs", 3),
    ("bigrams", True),
    ("buckets", 0),
    ("strip_punctuation", True),
    ("rows", 50),
    ("rate", 0.05),
    ("epochs", 5),
    ("buckets", 512),
    ("rows", 64),
    ("rate", 0.2),
]
# Later it picks at random, and takes its time so that there is something to watch.
CHOICES = {
    "buckets": [0, 128, 256, 512, 1024, 4096],
    "rows": [40, 55, 70, 90, 120, 200],
    "epochs": [1, 2, 2.5, 3, 4, 6],
    "rate": [0.03, 0.05, 0.08, 0.15, 0.3, 1.0],
}
THINKING_SECONDS = 0.5


def pick_at_random(brief: dict[str, list[object]]) -> tuple[str, object]:
    for thought in (
        f"reading the brief: {len(brief['kept'])} edits were kept",
        f"{len(brief['rejections'])} recent edits were rejected",
        *(f"noting: {note}" for note in brief["notes"]),
        "choosing a setting to change",
    ):
        print(thought, flush=True)
        time.sleep(THINKING_SECONDS)
    name = random.choice(list(CHOICES))
    return name, random.choice(CHOICES[name])


def main() -> None:
    brief = json.load(sys.stdin)
    tried = len(brief["kept"]) + len(brief["rejections"])
    name, value = IDEAS[tried] if tried < len(IDEAS) else pick_at_random(brief)
    script = Path("train.py")
    script.write_text(re.sub(rf"{name}=.*,", f"{name}={value},", script.read_text()))
    print(f"set {name} to {value}")


if __name__ == "__main__":
    main()
