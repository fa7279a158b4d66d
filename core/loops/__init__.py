"""Optimising loops: their baselines, measurements, ledgers, signals and halts.

A loop edits a repository again and again to improve one metric. Its words are:

domain    one thing being optimised, with its own metric and files
polarity  whether a higher or a lower value of the metric is better
baseline  the domain's reference value, and the loss from it that is allowed
oracle    the command that measures the metric
snapshot  a dated file that holds one measurement, or a placeholder for one
cycle     one edit, measured before and after, and then kept or rejected
run       the cycles that share a loop id
ledger    the file with a row for each cycle
history   the file with the gate's verdicts and a summary of each run

Other tools read and write the same files, so the formats are not ours to change.
"""
