"""The ticks on a checkpoint whose answer is some of a list."""

from collections.abc import Sequence

from ...core.checkpoints.models import Checkpoint
from .describe import ticked_in_answer


class Checklist:
    """Which of the `offered` ids are ticked. The answer lists them under `answer_key`.

    A checkpoint that has its answer shows that answer.
    """

    def __init__(
        self, offered: Sequence[str], answer_key: str, unticked: set[str]
    ) -> None:
        self._offered = offered
        self._answer_key = answer_key
        # Changed in place, since it outlives the screen.
        self.unticked = unticked

    def follow(self, checkpoint: Checkpoint) -> None:
        """Take over the answer, once there is one."""
        if checkpoint.decision:
            ticked = ticked_in_answer(checkpoint, self._answer_key, self._offered)
            self.unticked = set(self._offered) - set(ticked)

    @property
    def ticked(self) -> list[str]:
        """The ticked ids, in the order of the plan."""
        return [each for each in self._offered if each not in self.unticked]

    def box(self, item_id: str) -> str:
        return "[ ]" if item_id in self.unticked else "[x]"

    def toggle(self, item_id: str) -> None:
        if item_id in self._offered:
            self.unticked ^= {item_id}
