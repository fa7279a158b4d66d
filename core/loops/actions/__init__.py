"""Actions on a loop from outside it: halting it, and keeping its ledger."""

from .cycles import announce_halt, decide, ledger_row, new_loop_id, record, run_cycles
from .halting import halt, resume, unlock

__all__ = [
    "announce_halt",
    "decide",
    "halt",
    "ledger_row",
    "new_loop_id",
    "record",
    "resume",
    "run_cycles",
    "unlock",
]
