"""A small study for the verification engine, and ways to drive and inspect it."""

import json

# The experiment. What it does follows from the names that are swapped in:
#   weak        misses the criterion
#   crash       writes its result and then fails, though not in the sanity run
#   oom         runs out of memory the first time
#   always-oom  runs out of memory every time
# and from two files in the workspace:
#   hold        a full run goes on for as long as this exists
#   broken      every run fails
# Each full run adds a line to the file `launches`.
SCRIPT = """
import json, os, sys, time

result, *names = sys.argv[1:]
sanity = "GATEDECK_SANITY" in os.environ
if not sanity:
    _verify, claim, _variants, tag, *_ = os.path.relpath(result).split("/")
    claim = claim[:2]
    gpus = os.environ.get("CUDA_VISIBLE_DEVICES")
    with open("launches", "a") as log:
        log.write(json.dumps([claim, tag, gpus]) + "\\n")
    while os.path.exists("hold"):
        print("working", flush=True)
        time.sleep(0.05)
    first_oom = "oom" in names and open("launches").read().count("swap-oom") < 2
    if first_oom or "always-oom" in names:
        sys.exit("CUDA out of memory")
gain = -0.01 if "weak" in names else 0.0512345678
json.dump({"metrics": {"gain": gain}, "seeds": [1]}, open(result, "w"))
if ("crash" in names and not sanity) or os.path.exists("broken"):
    sys.exit("boom")
"""
# A well-behaved swap for each of the three dimensions.
THREE = {"method": "other", "dataset": "shifted", "model": "big"}

_PLAN_HEADER = """## Claim-to-Milestone Map

| Claim | Tests | Required milestones | Pass criterion |
|---|---|---|---|
"""
_SETTINGS = """[verify]
command = ["{python}", "experiment.py", "{result}", "{method}", "{dataset}", "{model}"]
parameters = {method = "m0", dataset = "d0", model = "small"}
inputs = ["experiment.py"]
results = "main.json"
retry_seconds = 0"""


def _swap_list(swaps):
    if isinstance(swaps, list):
        return swaps
    names = swaps or {"model": "big"}
    return [{"dimension": dimension, "name": name} for dimension, name in names.items()]


def _config(swaps, truth, verify, more):
    dimensions = list(dict.fromkeys(swap["dimension"] for swap in swaps))
    lines = [_SETTINGS, f"dimensions = {json.dumps(dimensions)}", truth, verify]
    for swap in swaps:
        lines.append("[[verify.swaps]]")
        lines += [f"{key} = {json.dumps(value)}" for key, value in swap.items()]
    return "\n".join([*lines, more]) + "\n"


def study(
    space,
    claims=1,
    swaps=None,
    verify="",
    more="",
    truth='ground_truth = "dataset"',
    verdicts=None,
):
    """Write a study with the claims C1, C2 and so on into `space`, and return `space`.

    `swaps` maps dimensions to names, or lists whole `[[verify.swaps]]` tables.
    `verify` and `truth` are TOML for the `[verify]` section, and `more` for the end
    of the file. `verdicts` replaces what the results report says of a claim.
    """
    plan = _PLAN_HEADER
    conclusions = {}
    for number in range(1, claims + 1):
        plan += f"| C{number} | Trick number{number} helps | M1 | gain >= 0.02 |\n"
        conclusions[f"C{number}"] = "is supported: the gain is 0.05"
    conclusions.update(verdicts or {})
    report = "".join(f"{claim} {text}.\n\n" for claim, text in conclusions.items())
    space.write("refine-logs/EXPERIMENT_PLAN.md", plan)
    space.write("refine-logs/EXPERIMENT_RESULTS.md", report)
    space.write("main.json", {"metrics": {"gain": 0.0501}})
    space.write("experiment.py", SCRIPT)
    space.write("gatedeck.toml", _config(_swap_list(swaps), truth, verify, more))
    return space


# The start of a script for `own_script`. `model` is "small" in the main experiment.
_OWN_SCRIPT = """
import json, os, sys
model, out, *rest = sys.argv[1:]
if "GATEDECK_SANITY" not in os.environ:
    with open(LAUNCHES, "a") as log:
        log.write(json.dumps(["run", " ".join([model, *rest]), None]) + "\\n")
gain = {"small": 0.05, "big": 0.07, "weak": -0.01}[model]
"""
WRITE_JSON = 'json.dump({"gain": gain}, open(out, "w"))'


def own_script(space, ending=WRITE_JSON, arguments=("{result}",), **settings):
    """A `study` whose script gets the model and `arguments`, and ends like this.

    `launches` then lists each full run as "run/", the model and any further arguments.
    """
    study(space, **settings)
    start = _OWN_SCRIPT.replace("LAUNCHES", repr(str(space.root / "launches")))
    space.write("experiment.py", f"{start}{ending}\n")
    old = '"{result}", "{method}", "{dataset}", "{model}"]'
    new = json.dumps(["{model}", *arguments]).removeprefix("[")
    space.write("gatedeck.toml", space.read("gatedeck.toml").replace(old, new))
    return space


def configure(space, old, new):
    """Replace a piece of gatedeck.toml."""
    config = space.read("gatedeck.toml")
    assert old in config
    space.write("gatedeck.toml", config.replace(old, new))


def verify(space, *options):
    """Start a verification that needs no approval to deploy."""
    return space.run("verify", "--auto-deploy", "--no-wait", *options)


def first_claim(space):
    """The first claim, as `status --json` gives it."""
    return space.run("status", "--json").json["claims"][0]


def checks(space, audit="main_experiment_audit"):
    """The checks of C1's experiment audit."""
    return space.load(f"{folder(space)}/{audit}/EXPERIMENT_AUDIT.json")["checks"]


def states(space):
    """Each claim's state, after checking that no report disagrees with the evidence."""
    status = space.status()
    assert not [item.title for item in status.attention if item.label == "DISAGREES"]
    assert not status.problems
    return {claim.id: claim.state for claim in status.tree.claims}


def launches(space):
    """The variant's id for each full run that has started, in sorted order."""
    return sorted(f"{claim}/{tag}" for claim, tag, _gpus in space.rows("launches"))


def folder(space, claim="C1"):
    """The claim's folder, relative to the workspace."""
    path = next((space.root / "verify").glob(f"{claim}_*"))
    return path.relative_to(space.root).as_posix()


def answer(space, kind, verdict="approve", **given):
    """Decide the pending checkpoint of this kind, with `given` as the JSON answer."""
    checkpoint = space.pending(kind)
    arguments = [verdict, checkpoint.id]
    if given:
        arguments += ["--answer", json.dumps(given)]
    result = space.run(*arguments)
    assert result.code == 0, result.err
    return checkpoint


def resume(space, *options):
    """Carry the verification on, as far as its end or its next checkpoint."""
    return space.run("verify", "--resume", "--no-wait", *options)
