"""Stands in for a coding agent: it changes one setting of train.py, at random."""

import json
import random
import re
import sys
from pathlib import Path

# Some of these crash the trainer, as some of an agent's ideas would.
CHOICES = {
    "HIDDEN": [0, 8, 24, 32, 48, 64, 96],
    "LEARNING_RATE": [0.0003, 0.002, 0.003, 0.01, 0.02, 0.1, 1.0],
    "EPOCHS": [2.5, 5, 15, 20, 30, 40],
    "BATCH_SIZE": [-1, 32, 48, 64, 100, 200],
    "WEIGHT_DECAY": [0.0, 0.00001, 0.001, 0.01, 0.1, 1.0],
    "ACTIVATION": ["tanh", "logistic", "gelu", "identity"],
}

brief = json.load(sys.stdin)
chance = random.Random(brief["iteration"])
name = chance.choice(list(CHOICES))
value = json.dumps(chance.choice(CHOICES[name]))

script = Path("train.py")
setting = re.compile(rf"^{name} = .*$", re.MULTILINE)
script.write_text(setting.sub(f"{name} = {value}", script.read_text()))
# The last line describes the edit.
print(f"set {name} to {value}")
