"""`gatedeck repair`."""

import click

from ...core.operations import repair as operations
from ..invocation import (
    current_actor,
    current_workspace,
    exit_pass_or_fail,
    json_option,
)
from ..output import inform, show, show_json


@click.command()
@click.option(
    "--discard",
    is_flag=True,
    help="Forget cycles and closed checkpoints that you removed on purpose.",
)
@json_option
def repair(discard: bool, as_json: bool) -> None:
    """Put back the spend, approvals, halts and cycles that git took out of state/."""
    repaired = operations.repair(current_workspace(), current_actor(), discard=discard)
    if as_json:
        show_json(repaired)
    elif not repaired.found:
        inform("Nothing in state/ has been rewound.")
    else:
        for rewound in repaired.found:
            outcome = "still lacks" if rewound in repaired.remaining else "had lost"
            show(f"{rewound.path} {outcome} {rewound.lacks}")
        if not repaired.remaining:
            inform("state/ now agrees with the private journal.")
    exit_pass_or_fail(not repaired.remaining)
