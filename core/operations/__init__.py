"""What a front calls: the commands, the console, and any that comes later.

An operation takes a workspace and, if it changes or starts anything, the `Actor` who is
behind it. It returns a typed result, or raises a `GatedeckError` that says why not.
Nothing is imported here, so that a command loads only the operations that it uses.
"""
