"""A noisy trainer for the overnight search. It prints its accuracy.

The seed picks the training messages and their order, which moves the score by several
points on so few test messages. So an edit can beat the best by luck alone.
"""

import os

import model
from corpus import messages

RECIPE = model.Recipe(
    lowercase=False,
    strip_punctuation=False,
    bigrams=False,
    buckets=2048,
    rows=60,
    epochs=2,
    rate=0.1,
)


def accuracy_on(test_data: list[model.Message]) -> float:
    seed = int(os.environ.get("GATEDECK_SEED", 0))
    weights = model.train(messages("forum", RECIPE.rows, seed), RECIPE, seed)
    return model.accuracy(model.predict(weights, test_data, RECIPE), test_data)


if __name__ == "__main__":
    print(f"val_accuracy: {accuracy_on(messages('forum', 60, seed=-1)):.4f}")
