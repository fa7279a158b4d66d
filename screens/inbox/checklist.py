"""The base of the checkpoint screens on which the operator ticks some of a list."""

from collections.abc import Sequence

from ...core.base.values import as_object, as_texts
from ...core.checkpoints.models import Checkpoint
from ..context import ScreenContext
from ..widgets.table import Table
from .decision import DecisionScreen


class ChecklistScreen(DecisionScreen):
    """A checkpoint whose answer lists, under `answer_key`, the ids that were ticked.

    The table's rows must have the `offered` ids as their keys. All start ticked, except
    that a checkpoint which has its answer already shows that answer.
    """

    def __init__(
        self,
        context: ScreenContext,
        checkpoint: Checkpoint,
        *,
        offered: Sequence[str],
        answer_key: str,
    ) -> None:
        super().__init__(context, checkpoint)
        self._offered = offered
        self.unticked: set[str] = set()
        recorded = as_object(checkpoint.answer).get(answer_key)
        if recorded is not None:
            self.unticked = set(offered) - set(as_texts(recorded))

    @property
    def ticked(self) -> list[str]:
        """The ticked ids, in the order of the plan."""
        return [each for each in self._offered if each not in self.unticked]

    def tick_box(self, item_id: str) -> str:
        return "[ ]" if item_id in self.unticked else "[x]"

    def action_tick(self) -> None:
        """Tick or untick the selected row, while the checkpoint is undecided."""
        if self.checkpoint.state != "pending":
            return
        item_id = self.query_one(Table).key
        if item_id in self.unticked:
            self.unticked.remove(item_id)
        else:
            self.unticked.add(item_id)
        self.show(self.checkpoint)
