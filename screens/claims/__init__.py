"""The Claims screen, and the raw metrics and reports behind it."""
