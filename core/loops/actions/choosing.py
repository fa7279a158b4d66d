"""The operator's choice of a loop's metric, which settles a guess."""

from dataclasses import dataclass

from ...base.errors import BadInput
from ...base.files.table import column_name
from ...base.values import JsonFields
from ...config.edit import set_loop_settings
from ...config.loops import Polarity
from ...workspace.actor import Actor
from ...workspace.roots import Workspace
from ..domain import Domain
from ..logs.models import MetricCandidate
from ..read import read_named_domain


@dataclass(frozen=True)
class ChosenMetric(JsonFields):
    """What was written to the settings."""

    domain: str
    metric: str
    polarity: Polarity


def find_domain(workspace: Workspace, name: str) -> Domain:
    """Read a domain as if no column were set, so that a wrong one can be mended."""
    config = workspace.config()
    cleared = {"metric": None, "polarity": None, "status_column": None}
    unset = config.loop(name).model_copy(update=cleared)
    config = config.model_copy(update={"loops": {**config.loops, name: unset}})
    return read_named_domain(workspace, config, name)


def _candidate(domain: Domain, column: str) -> MetricCandidate:
    for candidate in domain.candidates:
        if column_name(candidate.column) == column_name(column):
            return candidate
    known = ", ".join(candidate.column for candidate in domain.candidates)
    if not known:
        raise BadInput(f"{domain.name} offers no choice of metric")
    raise BadInput(f"{domain.name} has no numbers called {column}; choose from {known}")


def _column_of_log(domain: Domain, column: str) -> str:
    columns = domain.log.columns if domain.log else ()
    for name in columns:
        if column_name(name) == column_name(column):
            return name
    known = ", ".join(columns) or "none"
    raise BadInput(f"{domain.name} has no column {column}; it has {known}")


def choose_metric(
    workspace: Workspace,
    actor: Actor,
    name: str,
    column: str,
    polarity: Polarity | None = None,
    status_column: str | None = None,
) -> ChosenMetric:
    """Write a loop's metric to the settings, by default in its likelier direction."""
    actor.require_writable()
    actor.require_operator(workspace, "choose a loop's metric")
    domain = find_domain(workspace, name)
    candidate = _candidate(domain, column)
    polarity = polarity or candidate.polarity
    if polarity is None:
        raise BadInput(
            f"nothing shows which way {column} improves; add --lower or --higher"
        )
    values = {"metric": candidate.column, "polarity": polarity}
    if status_column:
        values["status_column"] = _column_of_log(domain, status_column)
    set_loop_settings(workspace.root, name, values)
    return ChosenMetric(name, candidate.column, polarity)
