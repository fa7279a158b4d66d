"""Measuring a loop's gain again, since its best number is the luckiest of many.

claim       what a ledger or a log claims: from which commit, to which, how much
plan        the commits and the seeds of one confirmation
evaluator   lays the first commit's protected files over the others
actions     runs them all, and stores the result
rules       the intervals and the verdict, as pure functions
"""
