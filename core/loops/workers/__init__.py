"""Working on several commits at once, away from the operator's checkout.

A *worker* is a thread with a git worktree of its own. A search and a confirmation both
run on a `pool` of them, and keep what they have `measured` across a kill.
"""
