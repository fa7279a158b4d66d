"""The digits that come with scikit-learn, in three fixed parts."""

from typing import Any

from sklearn.datasets import load_digits
from sklearn.utils import shuffle


def splits() -> dict[str, tuple[Any, Any]]:
    images, labels = shuffle(*load_digits(return_X_y=True), random_state=0)
    images = images / 16
    parts = {
        "train": slice(600),
        "validation": slice(600, 1000),
        "test": slice(1000, None),
    }
    return {name: (images[part], labels[part]) for name, part in parts.items()}
