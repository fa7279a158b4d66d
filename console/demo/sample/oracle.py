"""The loops' measurement command: it trains the current recipe and scores it.

    oracle.py DOMAIN LAST_JSON [--snapshot]

DOMAIN is the loop's name, `accuracy` or `log-loss`. With `--snapshot` it also leaves a
dated copy of the measurement, as a nightly job would.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import model
from corpus import messages

TEST_SOURCES = ("chat", "email")


def measure(domain: str) -> dict[str, Any]:
    """The measurement, in the form that gatedeck reads from last.json."""
    if domain == "accuracy":
        metric = model.accuracy
        worst_of = min
    else:
        metric = model.log_loss
        worst_of = max

    recipe = model.current_recipe(domain)
    weights = model.train(messages("chat", recipe.rows, seed=1), recipe, seed=1)
    by_source: dict[str, float] = {}
    for source in TEST_SOURCES:
        test_data = messages(source, amount=150, seed=2)
        scores = model.predict(weights, test_data, recipe)
        by_source[source] = metric(scores, test_data)
    return {
        "metric_name": metric.__name__,
        "metric_value": round(sum(by_source.values()) / len(by_source), 4),
        "worst_item": worst_of(by_source, key=lambda source: by_source[source]),
        "oracle_status": "ok",
    }


def main(domain: str, last_json: str, *options: str) -> None:
    text = json.dumps(measure(domain))
    path = Path(last_json)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    if options:
        today = time.strftime("%Y-%m-%d", time.gmtime())
        path.with_name(f"{today}.json").write_text(text)


if __name__ == "__main__":
    main(*sys.argv[1:])
