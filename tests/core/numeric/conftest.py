import pytest
from golden_records import GOLDEN
from helpers import baseline

# Its record is a copy of src/model.json, so a test "edits the model" by writing that.
# With a file called `unstable`, its other output differs from run to run.
PRODUCER = """
import json, os, sys
record_path, out = sys.argv[1:]
json.dump(json.load(open("src/model.json")), open(record_path, "w"))
open(out + "/weights", "w").write(out if os.path.exists("unstable") else "same")
"""
CONFIG = """\
[numeric.t]
golden = "./golden.json"
producer = ["{python}", "produce.py", "{record}", "{out}"]
outputs = ["weights"]
invariants = [{kind = "constant", stage = "trajectory", field = "items"}]
"""


@pytest.fixture
def trainer(space):
    """A committed workspace with a domain `d`, and a harness `t` that matches."""
    space.write("produce.py", PRODUCER)
    space.write("src/model.json", GOLDEN)
    space.write("golden.json", GOLDEN)
    space.write("state/quality/d/baseline.json", baseline())
    space.write("gatedeck.toml", CONFIG)
    space.commit()
    return space
