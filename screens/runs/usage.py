"""The share of a core and the memory that a live run is using."""

import time
from dataclasses import dataclass

from ...core.runs import read
from ...core.runs.models import Run

# Over a shorter time the CPU share is mostly noise. This is a little under the screen's
# reload interval, so that a timer that fires early still gets a new sample.
_SHORTEST_SAMPLE_SECONDS = 0.45


@dataclass(frozen=True)
class _CpuSample:
    """How much CPU time a run had used at one moment of the monotonic clock."""

    at: float
    cpu_seconds: float
    # The share of one core that it used since the sample before.
    share: float


class UsageMeter:
    """Remembers each run's last sample. Only a screen's one fetch may use it."""

    def __init__(self) -> None:
        self._samples: dict[str, _CpuSample] = {}

    def _share(self, run: Run, cpu_seconds: float) -> float:
        now = time.monotonic()
        # The first sample averages over the run's whole life.
        at_start = _CpuSample(now - max(run.seconds, 1), cpu_seconds=0, share=0)
        previous = self._samples.get(run.id, at_start)
        elapsed = now - previous.at
        if elapsed < _SHORTEST_SAMPLE_SECONDS:
            return previous.share
        share = max(0, cpu_seconds - previous.cpu_seconds) / elapsed
        self._samples[run.id] = _CpuSample(now, cpu_seconds, share)
        return share

    def describe(self, run: Run) -> str:
        """Such as "CPU 85%, 120 MiB". Empty if it does not run on this host."""
        usage = read.usage(run)
        if usage is None:
            return ""
        share = self._share(run, usage.cpu_seconds)
        return f"CPU {share:.0%}, {usage.memory_bytes / 2**20:,.0f} MiB"
