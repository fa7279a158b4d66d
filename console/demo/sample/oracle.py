"""Trains the current recipe and measures it: `oracle.py DOMAIN LAST_JSON`."""

import json
import sys
import time
from pathlib import Path

import model
from corpus import messages

domain, last = sys.argv[1], Path(sys.argv[2])
recipe, measure = (
    model.current_recipe(),
    model.accuracy if domain == "accuracy" else model.log_loss,
)
weights = model.train(messages("chat", recipe.rows, seed=1), recipe, seed=1)
tests = {source: messages(source, 250, seed=2) for source in ("chat", "email")}
by_source = {
    source: measure(model.predict(weights, data, recipe), data)
    for source, data in tests.items()
}
reading = {
    "metric_name": measure.__name__,
    "metric_value": round(sum(by_source.values()) / len(by_source), 4),
    "worst_item": (min if domain == "accuracy" else max)(
        by_source, key=lambda source: by_source[source]
    ),
    "oracle_status": "ok",
}
last.parent.mkdir(parents=True, exist_ok=True)
last.write_text(json.dumps(reading))
if len(sys.argv) > 3:  # a dated snapshot as well, as a nightly job would leave
    last.with_name(time.strftime("%Y-%m-%d.json", time.gmtime())).write_text(
        json.dumps(reading)
    )
