"""Trains a small network on handwritten digits, and prints its validation loss."""

import os
import warnings

from prepare import splits
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier

HIDDEN = 16
LEARNING_RATE = 0.02
EPOCHS = 10
BATCH_SIZE = 128
WEIGHT_DECAY = 0.0001
ACTIVATION = "relu"


def train() -> MLPClassifier:
    warnings.simplefilter("ignore")  # so few epochs never converge
    model = MLPClassifier(
        hidden_layer_sizes=[HIDDEN],
        learning_rate_init=LEARNING_RATE,
        max_iter=EPOCHS,
        batch_size=BATCH_SIZE,
        alpha=WEIGHT_DECAY,
        activation=ACTIVATION,
        random_state=int(os.environ.get("GATEDECK_SEED", 0)),
    )
    return model.fit(*splits()["train"])


if __name__ == "__main__":
    model = train()
    images, labels = splits()["validation"]
    print(f"val_loss: {log_loss(labels, model.predict_proba(images)):.5f}")
    print(f"val_accuracy: {model.score(images, labels):.4f}")
