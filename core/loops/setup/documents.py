"""The config table and the baseline that a request for a search gives."""

from ...base.files.records import FORMAT
from ...base.values import Object
from ...config.edit import with_loop_settings
from ...config.load import CONFIG_NAME, parse_config
from ...llm.agents import PRESETS
from ...workspace.roots import Workspace
from ..gate.contract import Contract, operators_contract
from ..layout import DomainLayout
from ..readers.baseline import parse_baseline
from .models import SearchRequest

_USUAL_GOAL = "program.md"
# An agent never starts a night without a cap of its own.
_FIRST_CAP_USD = 25


def table_for(workspace: Workspace, domain: str, request: SearchRequest) -> Object:
    existing = workspace.config().loop(domain)
    goal = request.goal or existing.goal
    if not goal and (workspace.root / _USUAL_GOAL).is_file():
        goal = _USUAL_GOAL
    has_cost = request.agent is not None and PRESETS[request.agent].reports_cost
    table = {
        "strategy": "search",
        "oracle": request.oracle,
        "read": request.read,
        "agent": request.agent,
        "propose": request.propose,
        "max_usd": _FIRST_CAP_USD if has_cost and existing.max_usd is None else None,
        "goal": goal,
        "link": request.link,
        "folders": request.folders,
        "keep": existing.keep or "better",
        "workers": existing.workers,
        "holdout": request.holdout,
    }
    return {key: value for key, value in table.items() if value}


def baseline_for(
    request: SearchRequest, protected: list[str], value: float | None
) -> Object:
    return {
        "format": FORMAT,
        "metric": request.name,
        "metric_polarity": request.polarity,
        "primary_baseline": value,
        "scope_boundary": {"allow_edit": request.edit, "protected": protected},
    }


def rules_for(workspace: Workspace, domain: str, request: SearchRequest) -> Contract:
    """The rules that the request would give. Nothing is written."""
    text = with_loop_settings(
        workspace.root, domain, table_for(workspace, domain, request)
    )
    config = parse_config(text, workspace.root / CONFIG_NAME)
    layout = DomainLayout(workspace.root, domain)
    document = baseline_for(request, request.protect, value=None)
    baseline = parse_baseline(layout, document, config.loop(domain))
    return operators_contract(workspace, config, baseline, domain)
