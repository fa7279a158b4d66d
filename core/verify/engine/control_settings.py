"""Which control a swap needs: its settings and its tag. All pure."""

from ...base.text import slug
from ...base.values import digest
from ...config.verify import Parameters
from .. import layout
from ..roles import builtin
from ..roles.questions import ClaimBrief, Swap

_DIGEST_CHARACTERS = 4
_LONGEST_PLAIN_TAG = 50


def settings_for(brief: ClaimBrief, swap: Swap) -> Parameters:
    """The forced settings that the main experiment's command can be given."""
    forced = builtin.forced_settings(brief, swap) or {}
    return {
        name: value
        for name, value in forced.items()
        if builtin.main_command(brief, {name: value}) != builtin.main_command(brief)
    }


def settings_text(settings: Parameters) -> str:
    return ", ".join(f"{name} = {value}" for name, value in sorted(settings.items()))


def tag_with(settings: Parameters) -> str:
    if not settings:
        return layout.MAIN_CONTROL
    words = slug(settings_text(settings))[:_LONGEST_PLAIN_TAG].rstrip("-")
    # A slug does not tell 0.1 from -0.1.
    return f"main-with-{words}-{digest(settings)[:_DIGEST_CHARACTERS]}"


def control_tag(brief: ClaimBrief, swap: Swap) -> str:
    """The control that a swap's variant must be compared with. Empty for none."""
    if not brief.command:
        return ""
    settings = settings_for(brief, swap)
    changes_several = builtin.forced_settings(brief, swap) is None
    if settings or changes_several or brief.seeds:
        return tag_with(settings)
    return ""
