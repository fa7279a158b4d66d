"""Why a claim has its state, and its audits check by check."""

from rich.text import Text

from ...core.verify.models import Claim
from ...store.database import Database
from ..rows import stage_of
from ..text import joined, labelled, plain, word


def why(claim: Claim, folder: str) -> Text:
    reported = claim.reported
    said = plain("nothing is reported yet", "dim")
    if reported and claim.agrees:
        said = plain(f"the report agrees ({reported.source})", "dim")
    elif reported:
        said = plain(
            f"but the report says {reported.value} ({reported.source})", "bold red"
        )
    stage = "" if claim.state != "PENDING" else f"in stage {stage_of(claim)}"
    steps = [
        joined(
            f"• {step.text}",
            *(
                plain(f"    {source.removeprefix(folder)}", "dim")
                for source in step.sources
            ),
        )
        for step in claim.assessment.steps
    ]
    return joined(
        plain(claim.statement[:400], "italic"),
        joined(word(claim.state), stage, said, separator=" · "),
        *(
            plain(f"! {warning.replace(folder, '')}", "yellow")
            for warning in (*claim.assessment.flags, *claim.stale)
        ),
        *steps,
        labelled("Folder", folder),
    )


def audits(database: Database, claim_id: str) -> Text:
    query = "SELECT stage, audit, name, status, details, path FROM audit_checks WHERE claim = ? ORDER BY rowid"
    lines: list[Text] = []
    for stage, audit, name, status, details, path in database.rows(query, claim_id):
        if name == "overall":
            heading = plain(
                f"{'Main experiment' if stage == 'main' else 'Variants'}, {audit} audit:",
                "bold",
            )
            lines.append(
                joined(
                    heading,
                    word(status),
                    plain(f"{path.rpartition('/')[2]} · {details}", "dim"),
                    separator=" ",
                )
            )
        elif status != "not_implemented":
            lines.append(
                joined(" ", word(status), plain(name, "bold"), details, separator=" ")
            )
    return (
        joined(*lines)
        if lines
        else plain("No audits yet. Stage 1 of `gatedeck verify` writes them.", "dim")
    )
