"""The check that the edited code still builds and passes its tests."""

from ...base.text import count
from .edit import Edit
from .models import NOT_CONFIGURED, CheckResult, command_failed, passed


def check_build(edit: Edit) -> CheckResult:
    """Run the configured commands in order, and fail at the first that fails."""
    commands = edit.contract.settings.build
    if not commands:
        return NOT_CONFIGURED
    for command in commands:
        outcome = edit.run_command(command)
        if outcome.failure:
            return command_failed(command, outcome)
    return passed(f"{count(len(commands), 'command')} passed")
