"""The judgments of a verification, and the back ends that make them.

A *role* is one kind of judgment, such as auditing an experiment or picking claims. It
has a typed question and a typed answer (`questions`), and is listed in `table`.
`backends` puts the question to built-in rules, a model, a command or the operator.
"""
