"""What is sent to a vendor, and what comes back."""

from dataclasses import dataclass
from typing import Literal

from ..base.errors import Unchecked
from ..base.text import one_line
from ..base.values import Object

_LONGEST_MESSAGE = 600

# The last two both mean that the limit on tokens was reached.
ReplyFault = Literal["refused", "still thinking", "cut short"]


@dataclass(frozen=True)
class Prompt:
    """A system message and a user message."""

    system: str
    user: str
    # A JSON Schema for the answer. A server that can hold its model to one is given it.
    schema: Object | None = None

    @property
    def size(self) -> int:
        """The length of both messages, in bytes."""
        return len((self.system + self.user).encode(errors="replace"))


@dataclass(frozen=True)
class Reply:
    """A response that arrived, and so must be paid for."""

    text: str
    # The input and the output tokens, or None if the vendor gave no usable counts.
    tokens: tuple[float, float] | None
    # Why the text is no answer. None if it is one.
    fault: ReplyFault | None = None


class CallFailed(Unchecked):
    """A request that brought no usable answer."""

    def __init__(
        self,
        message: str,
        *,
        retry: bool,
        billed: bool,
        status: int = 0,
        pause: float = 0,
    ) -> None:
        super().__init__(one_line(message, _LONGEST_MESSAGE))
        # Whether trying again could help.
        self.retry = retry
        # Whether the vendor may have charged for it.
        self.billed = billed
        # The HTTP status of an error response, or 0.
        self.status = status
        # The seconds that the vendor asked us to wait before trying again.
        self.pause = pause


class PromptRefused(CallFailed):
    """The model, or a content filter in front of it, will not answer this prompt."""

    def __init__(self, message: str, *, billed: bool, status: int = 0) -> None:
        super().__init__(message, retry=False, billed=billed, status=status)


class PromptTooLong(CallFailed):
    """This prompt does not fit the model's context. A shorter one still may."""


class RequestRevised(CallFailed):
    """The server rejected an option that gatedeck chose. The next request avoids it."""


class ServiceUnfit(CallFailed):
    """The service is set up in such a way that no prompt can get a usable answer."""
