"""The fixed parts of the gatedeck.toml that `init` writes."""

# The lines are as wide as they are in that file.
# ruff: noqa: E501

from ..config.load import INIT_HEADER

INTRO = f"""\
{INIT_HEADER}
# `gatedeck schema` prints every key. Commands are lists of arguments, never shell lines.
format = 1
"""
NEW_LOOP = """\
# `gatedeck init --loop` sets up a search on one script. Any other loop needs
# state/quality/<domain>/baseline.json, committed, such as:
#   {"metric": "accuracy", "primary_baseline": 0.9, "_harness": {"regression_threshold": 0.01},
#    "scope_boundary": {"allow_edit": ["src/**"], "protected": ["tests/**", "evaluate.py"]}}
# [loops.accuracy]
# oracle = ["python", "evaluate.py"]   # writes state/quality/accuracy/last.json
# propose = ["my-agent", "--fix", "{worst_item}"]
"""
VERIFY = """\
[verify]
rerun_main = true   # run the unchanged experiment too, as a control
all_swaps = true    # run every swap of a tested dimension, and not only the first
# resume_command = ["my-agent", "{prompt}"]   # resumes a verification that another tool drives
# command = ["python", "experiment.py", "--model", "{model}", "--out", "{dir}"]
# parameters = { model = "small" }
# inputs = ["experiment.py"]
# results = "results/main/metrics.csv"
# seeds = [1, 2, 3]   # as {seed} in the command
# ground_truth = "dataset"

# [[verify.swaps]]
# dimension = "model"
# name = "large"
"""
OTHER_TABLES = """\
# [checkpoints]
# require_terminal = true   # refuse decisions that do not come from an interactive terminal

# [notify]
# command = ["notify-send", "{title}", "{body}"]

# [runs]
# backend = "slurm"
"""
