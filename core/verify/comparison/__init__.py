"""A claim's raw Stage 2 numbers, beside the main experiment's. Nothing here judges.

`build.compare` makes the one comparison that the console, `claims --metrics` and SQL
all show. It reads every value (`files`), and then marks them in steps: `kinds` says
which are results, `shapes` finds tables and intervals, `pairing` finds the main
experiment's number for each, `flags` circles the odd ones, and `ranking` orders them.
"""
