"""What is sent to a vendor, and what comes back."""

from dataclasses import dataclass

from ..base.errors import Unchecked
from ..base.text import one_line


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str

    @property
    def size(self) -> int:
        return len((self.system + self.user).encode(errors="replace"))


@dataclass(frozen=True)
class Reply:
    """`tokens` is input and output, where the vendor said. `fault` is why the text is no answer."""

    text: str
    tokens: tuple[float, float] | None
    fault: str = ""


class CallFailed(Unchecked):
    """`billed` is whether the vendor may have charged for it. `status` is the HTTP status, if one came."""

    def __init__(
        self,
        message: str,
        *,
        retry: bool,
        billed: bool,
        status: int = 0,
        pause: float = 0,
    ) -> None:
        super().__init__(one_line(message, 400))
        self.retry, self.billed, self.status, self.pause = retry, billed, status, pause
