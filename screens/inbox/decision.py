"""The screen of a checkpoint whose plan is all that it has to show."""

from ...core.checkpoints.models import Checkpoint
from ...core.operations.status import Status
from ..arrangement import Above
from ..context import ScreenContext
from ..widgets.detail import Detail
from ..widgets.frame import Frame
from . import describe
from .deciding import DecidingScreen


class DecisionScreen(DecidingScreen[None, None]):
    """One checkpoint. This class itself serves any kind, with its plan as JSON."""

    def __init__(self, context: ScreenContext, checkpoint: Checkpoint) -> None:
        super().__init__(context, checkpoint)
        self.detail = Detail("What is asked")

    def make_frame(self) -> Frame:
        return Frame(
            Above("question", "detail"), self.question, self.detail, first="detail"
        )

    def gather(self) -> None:
        """The checkpoint has all that there is to show."""

    @staticmethod
    def fetch(context: ScreenContext, status: Status, inputs: None) -> None:
        """And so there is nothing to read."""

    def show(self, view: None) -> None:
        if self.status:
            self.show_plan(self.status)

    def show_plan(self, status: Status) -> None:
        """Fill the panels other than the question."""
        self.detail.show(describe.request_text(self.checkpoint, with_plan=True))
