"""Stands in for a coding agent: each try changes one setting of train.py."""

import json
import re
import sys
from pathlib import Path

# One of these crashes the trainer, as some of an agent's ideas would.
IDEAS = [
    ("NEIGHBOURS", 25),
    ("ROWS", 150),
    ("NEIGHBOURS", 0),
    ("NEIGHBOURS", 5),
    ("DECAY", 10),
    ("ROWS", 160),
]

brief = json.load(sys.stdin)
name, value = IDEAS[(brief["iteration"] - 1) % len(IDEAS)]

script = Path("train.py")
setting = re.compile(rf"^{name} = .*$", re.MULTILINE)
script.write_text(setting.sub(f"{name} = {value}", script.read_text()))
# The last line describes the edit.
print(f"set {name} to {value}")
