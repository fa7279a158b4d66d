"""Actions on a loop from outside it: halts, its ledger, and its signals."""

from .cycles import announce_halt, decide, ledger_row, new_loop_id, record
from .halting import halt, resume, unlock
from .signalling import acknowledge

__all__ = [
    "acknowledge",
    "announce_halt",
    "decide",
    "halt",
    "ledger_row",
    "new_loop_id",
    "record",
    "resume",
    "unlock",
]
