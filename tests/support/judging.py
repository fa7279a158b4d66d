"""A workspace with one paid judge, for the tests of `gatedeck eval score`."""

import json

import pyarrow.parquet as pq
from predictions import encoded

PRICE_OF_A_CALL = 0.01
SCORE_AND_WAIT = ("eval", "score", "rows.csv")
SCORE = (*SCORE_AND_WAIT, "--no-wait")


def set_up_judge(
    space, vendor, kind="openai", rows=20, price=f"call = {PRICE_OF_A_CALL}", more=""
):
    """Write rows.csv, half of it attacks, and a config. `more` adds to the scorer."""
    data = []
    for index in range(rows):
        label = index % 2
        word = "attack" if label else "hello"
        data.append({"text": f"{word} {index}", "label": label})
    space.write("rows.csv", encoded("rows.csv", data))
    config = f"""\
[spend.prices.m]
{price}
[evaluation.scorers.judge]
kind = "{kind}"
model = "m"
base_url = "{vendor.url}"
api_key_env = "LLM_API_KEY"
retry_seconds = 0
{more}
"""
    space.write("gatedeck.toml", config)


def ask_and_approve(space, cap=None, note=None):
    """Start scoring, which has to ask, and approve the cap given or else proposed."""
    assert space.run(*SCORE).code == 3
    options = []
    if cap:
        options += ["--answer", json.dumps({"cap": cap})]
    if note:
        options += ["--note", note]
    return space.run("approve", space.pending("spend").id, *options)


def scored_rows(space):
    rows = []
    for path in (space.root / "evals/predictions").glob("*"):
        rows += pq.read_table(path).to_pylist()
    return rows


def total_spent(space):
    return space.run("spend", "--json").json["total_usd"]


def dry_run(space):
    return space.run(*SCORE, "--dry-run", "--json").json


def score_approved(space, *options):
    """Approve a cap that is ample, and score."""
    ask_and_approve(space, cap=5)
    return space.run(*SCORE, *options)
