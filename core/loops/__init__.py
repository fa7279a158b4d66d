"""Optimising loops: their baselines, measurements, ledgers, signals and halts."""
