"""What spend puts under "Needs you": work stopped at its cap, and a limit passed."""

from ..config.spend import SpendSettings
from ..workspace.attention import Attention
from .books import Books
from .cost_ledger import LEDGER


def _item(item_id: str, title: str, detail: str, evidence: str) -> Attention:
    return Attention(
        id=item_id,
        label="SPEND",
        title=title,
        detail=detail,
        subject="evaluation",
        target="spend:",
        evidence=evidence,
        path=LEDGER,
    )


def spend_items(books: Books, limits: SpendSettings) -> list[Attention]:
    items: list[Attention] = []
    cut_short = books.journal.cut_short
    if cut_short:
        title = "A paid run stopped at its cap"
        items.append(_item("spend-cap", title, cut_short.note, cut_short.approval))
    if books.total > limits.soft_limit:
        limit = "hard" if books.total >= limits.hard_limit else "soft"
        title = f"Spend has passed the {limit} limit"
        items.append(_item("spend", title, books.describe(limits), limit))
    return items
