"""Settling an item under "Needs you" with the one action that it names."""

from ..base.errors import Refused
from ..base.text import count
from ..workspace.actor import Actor
from ..workspace.attention import Attention
from ..workspace.roots import Workspace
from .repair import repair


def settle(workspace: Workspace, actor: Actor, item: Attention) -> str:
    """Do what the command `item.remedy` does, and say what came of it."""
    match item.remedy:
        case ("repair",):
            remaining = repair(workspace, actor).remaining
            if remaining:
                raise Refused(f"{remaining[0].path} still lacks {remaining[0].lacks}.")
            return "state/ agrees with the private journal again."
        case ("gate", domain, "--repin"):
            from .gate import repin  # a console that only looks never loads the gate

            accepted = repin(workspace, actor, domain).accepted
            return f"Accepted {count(len(accepted), 'protected file')}."
        case _:
            raise Refused("No single action settles this.")
