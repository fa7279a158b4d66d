"""Catching a change in a training program's numbers where it first appears.

The program writes a *record*: JSON with what it computed at each stage. A *golden* is
a record that was approved as the reference, and an *observation* is a later record
that is compared with it. A *harness* is a golden together with its *producer*, the
command that writes a record.

`api` is the only public module.
"""
