"""What all the checkpoints of a verification share."""

from ..base.errors import Refused
from ..checkpoints.models import Checkpoint

# The arguments that carry a verification on once its checkpoint has been decided.
RESUME_ARGUMENTS = ["verify", "--resume"]


class Aborted(Refused):
    """The operator rejected one of the verification's checkpoints."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        message = f"{checkpoint.rejection}. `gatedeck verify --resume` asks again"
        super().__init__(message)
        self.kind = checkpoint.request.kind
