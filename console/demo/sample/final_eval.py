"""The search's hold-out: the accuracy on messages that no try is measured on."""

from corpus import messages
from train import accuracy_on

print(f"test_accuracy: {accuracy_on(messages('forum', 300, seed=-20)):.4f}")
