"""The commit gate, which decides whether an edit may stay.

A *domain* is one metric that a loop tries to move, and its *oracle* is the command
that measures it. Its *baseline* gives the metric's starting value, the loss allowed,
and the paths that may and may not change. The *edit* is whatever is uncommitted in the
workspace's work tree.

One run of the gate starts in `actions.run_gate`, and goes through:

    contract    reads the rules from a commit
    edit        holds the changed paths, and finds the metric before and after them
    sequence    lists the checks in their order, and shows where each is defined
    verdict     runs the checks and adds up their results
"""
