"""For each kind of checkpoint, one plain line on what approving it would do.

Each is worded beside its plan, where the asker's notification can use it too.
"""

from ..numeric.synopsis import golden_reason
from ..numeric.synopsis import update_summary as golden_update
from ..spend.synopsis import spend_summary as spend
from ..verify.synopses import checks_summary as review_of_checks
from ..verify.synopses import command_text, hours_text, is_over_budget, known_hours
from ..verify.synopses import deploy_summary as deploy
from ..verify.synopses import role_question_summary as role_question
from ..verify.synopses import stage_halt_summary as stage_halt

__all__ = [
    "command_text",
    "deploy",
    "golden_reason",
    "golden_update",
    "hours_text",
    "is_over_budget",
    "known_hours",
    "review_of_checks",
    "role_question",
    "spend",
    "stage_halt",
]
