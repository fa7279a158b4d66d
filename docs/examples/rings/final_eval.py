"""Scores the classifier on points that no try is measured on."""

from prepare import error_rate
from train import train

print(f"test_error: {error_rate(train(), 'test'):.4f}")
