"""A file of cycles that may be very long, and the index that spares reading it all.

The file is cut into *blocks* of whole lines. The index says of each block which runs
it holds and whether it is damaged, so only the blocks of one run need be parsed. The
*end*, which does not fill a block yet, is parsed every time.

The index is a cache in the user's state folder, and never evidence. If anyone else has
touched the file, each block is compared with its checksum before it is believed.
"""

import os
import zlib
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..base.environment import state_directory
from ..base.errors import FileError
from ..base.files.lines import (
    MAX_LINE,
    Chunk,
    NumberedRow,
    OnError,
    Tail,
    chunk_of,
    ignore_error,
    parse_chunk,
    raise_error,
    splits_at_newlines,
)
from ..base.files.read import opened, read_bytes
from ..base.files.records import Model, Record
from ..base.files.source import ErrorList, settled_stamp, stamp_of
from ..base.files.write import write_atomic
from ..base.values import digest
from .models import RecordedCycle

# About 1,500 rows of a ledger.
BLOCK_BYTES = 2**19
# How many new blocks are held in memory at once.
_BLOCKS_PER_BATCH = 32
_CHECKING_THREADS = 4
# Raise it when the readers change what counts as a cycle, or as damage.
_INDEX_VERSION = 1

ParseRows = Callable[[Iterable[NumberedRow], OnError], list[RecordedCycle]]
# For each chunk, its number of cycles by loop id; or None to have it parsed.
CountRuns = Callable[[list[Chunk]], list[Mapping[str, int] | None]]


class LedgerBlock(Model):
    """A stretch of whole lines, as it was when it was indexed."""

    offset: int
    size: int
    first_line: int
    lines: int
    # The CRC-32 of the whole file up to the block's end, and up to its start.
    checksum: int
    checksum_before: int
    is_damaged: bool
    # How many cycles each run has in it, by `_run_key`.
    runs: dict[str, int]

    def read_from(self, descriptor: int) -> bytes | None:
        """The block's bytes, or None if they are no longer what they were."""
        data = os.pread(descriptor, self.size, self.offset)
        return data if zlib.crc32(data, self.checksum_before) == self.checksum else None


class _EndOfFile(NamedTuple):
    """What the lines after the last block hold."""

    cycles: list[RecordedCycle]
    errors: ErrorList


class _LedgerIndex(Record):
    # The file's stamp when its blocks were last known to be right.
    stamp: tuple[int, ...] | None = None
    blocks: list[LedgerBlock] = []
    # What the file's owner has found out about a block, by the block's checksum.
    findings: dict[int, int] = {}


def _run_key(loop_id: str) -> str:
    """A loop id in a fixed length, and with no text that could be a secret."""
    return blake2b(loop_id.encode(errors="replace"), digest_size=8).hexdigest()


def _read_index(path: Path) -> _LedgerIndex:
    try:
        return _LedgerIndex.model_validate_json(read_bytes(path))
    except (FileError, ValueError):
        return _LedgerIndex()  # it is only a cache, and is made again


def _is_intact(descriptor: int, block: LedgerBlock) -> bool:
    return block.read_from(descriptor) is not None


def _count_none(chunks: list[Chunk]) -> list[Mapping[str, int] | None]:
    return [None] * len(chunks)


class CycleFile:
    """The cycles in one file, as it is now. Bad lines are passed over.

    `owner` tells apart the indexes of those who read the file differently.
    """

    def __init__(
        self,
        path: Path,
        parse_rows: ParseRows,
        count_runs: CountRuns = _count_none,
        owner: str = "",
    ) -> None:
        self.path = path
        self._parse_rows = parse_rows
        self._count_runs = count_runs
        name = digest([_INDEX_VERSION, path.resolve(), owner])[:16]
        self._index_path = state_directory() / "ledgers" / f"{name}.json"
        self._stamp = stamp_of(path)
        self._saved = _LedgerIndex()
        self.blocks: list[LedgerBlock] = []
        self.findings: dict[int, int] = {}
        if self._stamp and self._stamp.size > BLOCK_BYTES:
            self._update_index()

    # Reading.

    @cached_property
    def _end(self) -> _EndOfFile:
        errors = ErrorList()
        if not self.path.exists():
            return _EndOfFile([], errors)
        rows = Tail(self.path, *self._start_of_end()).rows(errors.add)
        return _EndOfFile(self._parse_rows(rows, errors.add), errors)

    @property
    def cycles_at_end(self) -> list[RecordedCycle]:
        return self._end.cycles

    def cycles_in(
        self, block: LedgerBlock, on_error: OnError = ignore_error
    ) -> list[RecordedCycle]:
        with opened(self.path) as handle:
            data = block.read_from(handle.fileno())
        if data is None:
            problem = "was rewritten while it was read; run the same command again"
            self._forget_index()
            raise FileError(self.path, problem)
        return self._parse(chunk_of(data, block.first_line), on_error)

    def blocks_of(self, loop_ids: Iterable[str]) -> list[LedgerBlock]:
        """The blocks that hold a cycle of any of these runs."""
        keys = set(map(_run_key, loop_ids))
        return [block for block in self.blocks if not keys.isdisjoint(block.runs)]

    def cycles_of(self, loop_id: str) -> list[RecordedCycle]:
        stretches = [
            *map(self.cycles_in, self.blocks_of([loop_id])),
            self.cycles_at_end,
        ]
        return [
            each
            for stretch in stretches
            for each in stretch
            if each.cycle.loop_id == loop_id
        ]

    def count_of(self, loop_id: str) -> int:
        """How many cycles a run has, which takes no parsing of its blocks."""
        key = _run_key(loop_id)
        in_blocks = sum(block.runs.get(key, 0) for block in self.blocks)
        at_end = sum(each.cycle.loop_id == loop_id for each in self.cycles_at_end)
        return in_blocks + at_end

    def latest_cycles(self) -> list[RecordedCycle]:
        """Some of the last cycles. There is one at least, if the file has any."""
        if self.cycles_at_end:
            return self.cycles_at_end
        for block in reversed(self.blocks):
            if block.runs:
                return self.cycles_in(block)
        return []

    @property
    def is_damaged(self) -> bool:
        return any(block.is_damaged for block in self.blocks) or bool(self._end.errors)

    def require_readable(self) -> None:
        """Raise the FileError of the first bad line, if there is one."""
        for block in self.blocks:
            if block.is_damaged:
                self.cycles_in(block, raise_error)
        if self._end.errors:
            raise self._end.errors[0]

    def _parse(self, chunk: Chunk, on_error: OnError) -> list[RecordedCycle]:
        return self._parse_rows(parse_chunk(chunk, self.path, on_error), on_error)

    # Keeping the index.

    def _start_of_end(self) -> tuple[int, int]:
        """The offset and the line that follow the last block."""
        if not self.blocks:
            return 0, 1
        last = self.blocks[-1]
        return last.offset + last.size, last.first_line + last.lines

    def _update_index(self) -> None:
        self._saved = _read_index(self._index_path)
        self.blocks = list(self._saved.blocks)
        self.findings = dict(self._saved.findings)
        trusted_stamp = self._stamp
        with opened(self.path) as handle:
            descriptor = handle.fileno()
            if self._saved.stamp != self._stamp:
                trusted_stamp = settled_stamp(self._stamp)
                self._drop_changed_blocks(descriptor)
            if splits_at_newlines(descriptor):
                self._add_new_blocks()
        self._save(trusted_stamp)

    def _drop_changed_blocks(self, descriptor: int) -> None:
        """Keep only the blocks before the first that is not as it was."""
        with ThreadPoolExecutor(_CHECKING_THREADS) as pool:
            intact = list(pool.map(partial(_is_intact, descriptor), self.blocks))
        if not all(intact):
            del self.blocks[intact.index(False) :]

    def _unindexed_data(self) -> Iterator[bytes]:
        """Yield the bytes of each further block."""
        with opened(self.path) as handle:
            handle.seek(self._start_of_end()[0])
            while len(data := handle.read(BLOCK_BYTES)) == BLOCK_BYTES:
                data += handle.readline(MAX_LINE - BLOCK_BYTES)
                # An unfinished or an overlong line is left to `Tail`.
                if not data.endswith(b"\n"):
                    return
                yield data

    def _add_new_blocks(self) -> None:
        unindexed = self._unindexed_data()
        while batch := list(islice(unindexed, _BLOCKS_PER_BATCH)):
            # Line numbers matter only to errors, which are found again when needed.
            chunks = [chunk_of(data, first_line=1) for data in batch]
            counts = self._count_runs(chunks)
            for data, chunk, runs in zip(batch, chunks, counts, strict=True):
                self.blocks.append(self._next_block(data, chunk, runs))

    def _next_block(
        self, data: bytes, chunk: Chunk, runs: Mapping[str, int] | None
    ) -> LedgerBlock:
        errors = ErrorList()
        if runs is None:
            cycles = self._parse(chunk, errors.add)
            runs = Counter(each.cycle.loop_id for each in cycles)
        offset, first_line = self._start_of_end()
        checksum_before = self.blocks[-1].checksum if self.blocks else 0
        return LedgerBlock(
            offset=offset,
            size=len(data),
            first_line=first_line,
            lines=chunk.lines,
            checksum=zlib.crc32(data, checksum_before),
            checksum_before=checksum_before,
            is_damaged=bool(errors),
            runs={_run_key(loop_id): cycles for loop_id, cycles in runs.items()},
        )

    def _save(self, stamp: tuple[int, ...] | None) -> None:
        checksums = {block.checksum for block in self.blocks}
        findings = {
            checksum: finding
            for checksum, finding in self.findings.items()
            if checksum in checksums
        }
        index = _LedgerIndex(stamp=stamp, blocks=list(self.blocks), findings=findings)
        if index == self._saved:
            return
        self._saved = index
        # Without a place for it, the next command is slower and just as right.
        with suppress(FileError):
            write_atomic(self._index_path, index.model_dump_json())

    def save_findings(self) -> None:
        self._save(self._saved.stamp)

    def _forget_index(self) -> None:
        with suppress(OSError):
            self._index_path.unlink()

    @contextmanager
    def being_appended_to(self) -> Generator[None]:
        """Keep the index trusted across a change that only adds lines."""
        was_untouched = stamp_of(self.path) == self._stamp
        yield
        if self.blocks and was_untouched:
            self._save(stamp_of(self.path))
