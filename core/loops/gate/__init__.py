"""The commit gate, which decides whether an edit may stay.

A *domain* is one metric that a loop tries to move, and its *oracle* is the command
that measures it. Its *baseline* gives the metric's starting value, the loss allowed,
and the paths that may and may not change. The *candidate* is the content being
judged, and the *edit* is where that differs from the base commit.

One run of the gate starts in `actions.run_gate`, and goes through:

    contract    reads the rules from a commit
    survey      takes the work tree or the index as a `candidate`, with `pinning` for
                the protected files that git cannot see
    edit        finds the metric before it (`before`) and after it (`evidence`)
    sequence    lists the checks in their order, and shows where each is defined
    verdict     runs the checks and adds up their results
"""
