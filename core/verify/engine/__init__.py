"""`gatedeck verify`: finding out whether a study's claims survive a change of set-up.

A *claim* is a statement that the study's *main experiment* tested. A *swap* replaces
that experiment's method, dataset or model, and a *variant* is the experiment run again
with one swap. A claim is robust if enough variants agree with the main experiment.

The engine owns the order, the files and the resuming. Every judgment is put to a *role*
(see `roles/`), and every claim's state comes from `rules.assess`.

Start at `pipeline`, which runs the phases that `phases` lists. Each phase reads what it
needs from disk and skips what is done, so a resume simply goes through them all again.
"""
