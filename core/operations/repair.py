"""Putting back what git has taken out of state/, from the private journal."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..base.errors import Problem
from ..base.files.records import FORMAT
from ..base.files.source import Source
from ..base.text import count
from ..base.values import Object, jsonable
from ..checkpoints import read as checkpoint_files
from ..checkpoints.models import Checkpoint
from ..loops.domain import Domain
from ..loops.halts import rewound_halts
from ..loops.read import read_domains
from ..spend.books import Books, read_books
from ..workspace.actor import Actor
from ..workspace.attention import Attention
from ..workspace.journal import Rewound
from ..workspace.roots import Workspace


def rewound_files(
    workspace: Workspace,
    domains: Sequence[Domain],
    checkpoints: Sequence[Checkpoint],
    books: Books,
) -> list[Rewound]:
    """All that state/ lacks of what was spent, used, halted and recorded here."""
    rewound = [books.rewound, *(domain.rewound for domain in domains)]
    rewound += rewound_halts(workspace)
    rewound += checkpoint_files.rewound(workspace, checkpoints)
    return [each for each in rewound if each]


def as_problem(rewound: Rewound) -> Problem:
    message = f"was rewound, and lacks {rewound.lacks}; `gatedeck repair` puts it back"
    return Problem(rewound.path, None, message)


def rewound_items(rewound: Sequence[Rewound]) -> list[Attention]:
    """One item for all of them, since one action settles them all."""
    if not rewound:
        return []
    first = rewound[0]
    title = f"{first.path} has lost {first.lacks}"
    if len(rewound) > 1:
        title = f"{count(len(rewound), 'record')} in state/ went back in time"
    losses = "\n".join(f"{each.path} lacks {each.lacks}." for each in rewound)
    item = Attention(
        id="rewound",
        label="REWOUND",
        title=title,
        detail=(
            "It all still counts. If it is committed on another branch, you can merge "
            f"that instead.\n{losses}"
        ),
        subject="overview",
        target="",
        evidence=losses,
        path=first.path,
        remedy=("repair",),
    )
    return [item]


@dataclass(frozen=True)
class Repaired:
    """What a repair found, and what of that is still missing."""

    found: list[Rewound]
    remaining: list[Rewound]

    def as_json(self) -> Object:
        fields = {"format": FORMAT, "found": self.found, "remaining": self.remaining}
        return jsonable(fields)


def _read(workspace: Workspace) -> tuple[list[Domain], list[Checkpoint], Books]:
    source = Source(workspace.root)
    domains = read_domains(source, workspace.config_for_brakes())
    return domains, checkpoint_files.load_all(workspace, source), read_books(source)


def repair(workspace: Workspace, actor: Actor, *, discard: bool = False) -> Repaired:
    """Bring state/ level with the private journal.

    With `discard`, cycles and closed checkpoints that were removed on purpose stay out.
    Spend, halts and the use of an approval are never forgotten.
    """
    # Every `status` loads this module, to look, and need not load what writes.
    from ..checkpoints.storage import CheckpointStorage, remember_older
    from ..loops import cycles_on_record
    from ..loops.actions.halting import remember_halts, restore_halts
    from ..spend.account import restore_books
    from ..spend.bookkeeper import Bookkeeper

    actor.require_ready(workspace)
    if discard:
        actor.require_operator(workspace, "discard recorded cycles")
    domains, checkpoints, books = _read(workspace)
    found = rewound_files(workspace, domains, checkpoints, books)

    # The other way too, for what an older release has recorded.
    remember_older(workspace, checkpoints)
    remember_halts(workspace)
    if books.journal.only_in_state():
        Bookkeeper(workspace).remember()

    for domain in domains:
        if domain.rewound and discard:
            cycles_on_record.discard_lost_cycles(workspace, domain.name)
        elif domain.rewound:
            cycles_on_record.append_cycles(workspace, domain.name)
    for checkpoint in checkpoints:
        if not checkpoint.rewound_files:
            continue
        storage = CheckpointStorage(workspace, checkpoint.id)
        was_removed = checkpoint_files.REQUEST_FILE in checkpoint.rewound_files
        if discard and checkpoint.receipt and was_removed:
            storage.give_up_custody()
        else:
            storage.restore()
    restore_halts(workspace)
    if books.rewound:
        restore_books(workspace)
    return Repaired(found, rewound_files(workspace, *_read(workspace)))
