"""What the top-level options mean for every subcommand."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from ..core.workspace.roots import Workspace

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


class _Finite(click.FloatRange):
    name = "number"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        number: float = super().convert(value, param, ctx)
        return (
            number
            if math.isfinite(number)
            else self.fail(f"{value} is not a finite number", param, ctx)
        )

    def _describe_range(self) -> str:
        return super()._describe_range() if self.min is not None else ""


FINITE = _Finite()
NON_NEGATIVE = _Finite(min=0)
FRACTION = _Finite(min=0, max=1)


@dataclass(frozen=True)
class Invocation:
    """`named` is whether -C gave the workspace outright."""

    named: bool
    read_only: bool
    theme: str

    @property
    def workspace(self) -> "Workspace":
        from ..core.workspace.roots import Workspace, find_root

        return Workspace(
            Path.cwd() if self.named else find_root(Path.cwd()), self.read_only
        )


def current_workspace() -> "Workspace":
    invocation: Invocation = click.get_current_context().obj
    return invocation.workspace


def finish(passed: bool) -> None:
    """Exit 0 or 1."""
    click.get_current_context().exit(0 if passed else 1)
