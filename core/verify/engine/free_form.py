"""A claim that is stated on the command line, because the study has no plan.

It is written into a plan of gatedeck's own, which is then read like any other.
"""

from ...base.errors import BadInput
from ...base.files.read import read_text
from ...base.files.source import Source
from ...base.files.write import write_prose
from ...base.progress import Inform
from ...base.text import markdown_table, one_line
from ...config.verify import VerifySettings
from ...workspace.roots import Workspace
from .. import layout
from ..evidence.plan import PlannedClaim
from ..evidence.shared_files import markdown_at
from ..read import VerifyTree, read_tree
from .startup import VerifyRequest

_OWN_TITLE = "# Claims given to gatedeck verify"
_COLUMNS = ("Claim", "Tests", "Pass criterion")


def _takes_new_claims(source: Source, tree: VerifyTree) -> bool:
    """Whether there is no plan and no claim, or else only gatedeck's own plan."""
    path = source.root / layout.PLAN
    if path.exists():
        return markdown_at(source, path).startswith(_OWN_TITLE)
    return not tree.claims


def _is_listed(tree: VerifyTree, statement: str, criterion: str) -> bool:
    """Whether the words mean a claim that is there. A criterion asks for its own."""
    if not criterion:
        return any(statement.lower() in each.statement.lower() for each in tree.claims)
    for claim in tree.claims:
        if claim.statement.lower() != statement.lower():
            continue
        if claim.criterion != criterion:
            raise BadInput(
                f"{claim.id} has another criterion; to change it, edit {layout.PLAN}"
            )
        return True
    return False


def stated_in(
    source: Source, settings: VerifySettings, request: VerifyRequest
) -> PlannedClaim | None:
    """The new claim that a request states, if it does. Nothing is written."""
    statement = one_line(request.claim or "")
    criterion = one_line(request.criterion)
    tree = read_tree(source, settings)
    # One word is a claim's id, perhaps mistyped.
    if " " not in statement or not _takes_new_claims(source, tree):
        if criterion:
            raise BadInput(
                "--criterion goes with a claim of two or more words, in a study with "
                f"no plan; otherwise put it in {layout.PLAN}, "
                "or under [verify.claims.ID]"
            )
        return None
    if _is_listed(tree, statement, criterion):
        return None
    number = 1
    while tree.claim(f"C{number}"):
        number += 1
    return PlannedClaim(f"C{number}", statement, criterion=criterion)


def add_to_plan(workspace: Workspace, claim: PlannedClaim, inform: Inform) -> None:
    path = workspace.root / layout.PLAN
    table = markdown_table(_COLUMNS, [(claim.id, claim.statement, claim.criterion)])
    text = read_text(path).rstrip() if path.exists() else _OWN_TITLE
    if text.endswith("|"):
        _header, _, row = table.rpartition("\n")
        write_prose(path, f"{text}\n{row}\n")
    else:
        write_prose(path, f"{text}\n\n{table}\n")
    inform(f"[verify] added the claim to {layout.PLAN} as {claim.id}")
