"""Measuring a loop's gain again, since its best number is the luckiest of many.

claim       what a ledger or a log claims: from which commit, to which, how much
plan        the commits and the seeds of one confirmation
evaluator   lays the first commit's protected files over the others
runner      measures each of them on each seed, across kills
actions     puts those together, and stores the result
rules       the intervals and the verdict, as pure functions
"""
