"""The loop around the gate, which lets a command try one edit after another.

Each *cycle* measures the metric with the oracle, has the *proposer* (an agent or a
script) make an edit, measures again and gates. A good edit is committed and a bad one
is stashed. The loop may be killed at any instant, so it keeps a journal of its steps.

Start reading at `loop.run_loop`, and go on to `cycle.CycleRunner.run`.
"""
