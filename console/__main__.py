"""`python -m gatedeck.console`, which is how gatedeck starts itself again."""

from .cli import main

main()
