"""A claim with one variant, and the rows of its comparison."""

from helpers import foreign_claim

VARIANT = "verify/C1_first/variants/model-swap-0"


def compared(space, files, sentence=""):
    """The rows of `claims --metrics --json` by name, in order. Files go in the variant."""
    foreign_claim(space)
    main = {"main_experiment_verdict": "supported", "main_experiment_metric": sentence}
    space.write("refine-logs/main-experiment-verdicts.json", {"C1": main})
    for name, content in files.items():
        space.write(f"{VARIANT}/{name}", content)
    rows = {}
    for row in space.run("claims", "C1", "--metrics", "--json").json:
        rows.setdefault(row["name"], row)
    return rows


def shown(rows):
    return [name for name, row in rows.items() if row["shown"]]
