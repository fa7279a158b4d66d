"""Claim verification: does a study's claim survive another method, dataset or model?

A *claim* is a statement in the study's plan, which its *main experiment* found
supported or not. A *variant* is that experiment with one thing swapped. An *audit*
checks that an experiment was sound, and its verdict is the experiment's *integrity*.

Stage 1 (phases 1-2) audits the main experiment of every claim. Stage 2 (phases 3-7)
picks claims and runs their variants. Stage 3 (phases 8-11) judges and audits the
variants, and reports. The files that all this leaves are the *verify tree*.

`read` loads a tree, whichever tool wrote it, and `rules` works out each claim's state.
`engine` produces a tree, and asks `roles` for whatever takes judgment.
"""
