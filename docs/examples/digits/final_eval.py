"""Scores the model on digits that the search never looks at."""

from prepare import splits
from sklearn.metrics import log_loss
from train import train

images, labels = splits()["test"]
print(f"test_loss: {log_loss(labels, train().predict_proba(images)):.5f}")
