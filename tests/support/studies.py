"""A small study for the verification engine. Its script's behaviour follows from the name that is swapped in."""

import json

SCRIPT = """
import json, os, sys, time
result, *names = sys.argv[1:]
sanity = "GATEDECK_SANITY" in os.environ
if not sanity:
    with open("launches", "a") as log:
        log.write(json.dumps([result.split("/")[1][:2], result.split("/")[-2], os.environ.get("CUDA_VISIBLE_DEVICES")]) + "\\n")
    while os.path.exists("hold"):
        print("working", flush=True)
        time.sleep(0.05)
    if "oom" in names and open("launches").read().count("swap-oom") < 2 or "always-oom" in names:
        sys.exit("CUDA out of memory")
json.dump({"metrics": {"gain": -0.01 if "weak" in names else 0.0512345678}, "seeds": [1]}, open(result, "w"))
if "crash" in names and not sanity or os.path.exists("broken"):
    sys.exit("boom")
"""
THREE = {"method": "other", "dataset": "shifted", "model": "big"}


def study(
    space,
    claims=1,
    swaps=None,
    verify="",
    more="",
    truth='ground_truth = "dataset"',
    verdicts=None,
):
    ids = [f"C{n}" for n in range(1, claims + 1)]
    rows = "".join(
        f"| {name} | Trick number{name[1:]} helps | M1 | gain >= 0.02 |\n"
        for name in ids
    )
    header = "## Claim-to-Milestone Map\n\n| Claim | Tests | Required milestones | Pass criterion |\n|---|---|---|---|\n"
    space.write("refine-logs/EXPERIMENT_PLAN.md", header + rows)
    said = dict.fromkeys(ids, "is supported: the gain is 0.05") | (verdicts or {})
    space.write(
        "refine-logs/EXPERIMENT_RESULTS.md",
        "".join(f"{name} {text}.\n\n" for name, text in said.items()),
    )
    space.write("main.json", {"metrics": {"gain": 0.0501}})
    space.write("experiment.py", SCRIPT)
    listed = (
        [{"dimension": d, "name": n} for d, n in (swaps or {"model": "big"}).items()]
        if not isinstance(swaps, list)
        else swaps
    )
    tables = "".join(
        "[[verify.swaps]]\n"
        + "".join(f"{k} = {json.dumps(v)}\n" for k, v in swap.items())
        for swap in listed
    )
    space.write(
        "gatedeck.toml",
        f"""[verify]
command = ["{{python}}", "experiment.py", "{{result}}", "{{method}}", "{{dataset}}", "{{model}}"]
parameters = {{method = "m0", dataset = "d0", model = "small"}}
dimensions = {json.dumps(list(dict.fromkeys(swap["dimension"] for swap in listed)))}
inputs = ["experiment.py"]
results = "main.json"
retry_seconds = 0
{truth}
{verify}
{tables}
{more}
""",
    )
    return space


def states(space):
    """Also holds the engine to its promise: nothing that it wrote disagrees with the evidence."""
    status = space.status()
    assert (
        not [item.title for item in status.attention if item.label == "DISAGREES"]
        and not status.problems
    )
    return {claim.id: claim.state for claim in status.tree.claims}


def launches(space):
    return sorted(f"{claim}/{tag}" for claim, tag, _ in space.rows("launches"))


def folder(space, claim="C1"):
    return (
        next((space.root / "verify").glob(f"{claim}_*"))
        .relative_to(space.root)
        .as_posix()
    )


def answer(space, kind, verdict="approve", **given):
    checkpoint = space.pending(kind)
    result = space.run(
        verdict, checkpoint.id, *(["--answer", json.dumps(given)] if given else [])
    )
    assert result.code == 0, result.err
    return checkpoint


def resume(space, *options):
    return space.run("verify", "--resume", "--no-wait", *options)
