"""The log of a command, which gets its output as it comes, without secrets."""

import os
from contextlib import suppress
from typing import BinaryIO

from ..masking import REDACTED, secrets


class RedactingLog:
    """Writes output to a log with secrets masked, even those split over two writes."""

    def __init__(self, handle: BinaryIO) -> None:
        self._handle = handle
        self._secrets = [os.fsencode(secret) for secret in secrets()]
        # The end of the output so far, kept back as it may be the start of a secret.
        self._held = b""

    def write(self, data: bytes) -> None:
        output = self._held + data
        safe_length = len(output) - self._partial_secret_length(output)
        # One secret may start another, or end as another starts. Neither may be cut.
        for secret in self._secrets:
            start = output.find(secret, max(0, safe_length - len(secret) + 1))
            if 0 <= start < safe_length:
                safe_length = start + len(secret)
        self._held = output[safe_length:]
        self._emit(output[:safe_length])

    def flush(self) -> None:
        """Write what was kept back. Call it when no more output will come."""
        self._emit(self._held)
        self._held = b""

    def _partial_secret_length(self, output: bytes) -> int:
        """The length of the longest end of `output` with which a secret starts."""
        longest = 0
        for secret in self._secrets:
            for length in range(longest + 1, len(secret)):
                if output.endswith(secret[:length]):
                    longest = length
        return longest

    def _emit(self, output: bytes) -> None:
        for secret in self._secrets:
            output = output.replace(secret, REDACTED.encode())
        with suppress(OSError):  # a full disk must not stop the work
            self._handle.write(output)
