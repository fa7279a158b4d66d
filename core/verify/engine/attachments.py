"""The logs and tables that a model or an agent is given for an audit.

All of one question's results, logs and tables share the budget `audit_characters`.
What does not fit is cut from its middle, and the text says so there.
"""

from collections.abc import Sequence
from pathlib import Path

from ...base.errors import FileError
from ...base.files.read import read_end, read_start
from ...base.files.write import to_json
from ...base.text import printable
from ...runs.results.files import JSON_LINES_SUFFIXES, TABLE_SUFFIXES
from ..models import Variant
from ..roles.questions import AuditSample
from . import input_files
from .artifacts import LOG_FILE
from .verification import Verification

_LOG_SUFFIXES = (".log", ".out")
_TABLE_SUFFIXES = (*TABLE_SUFFIXES, *JSON_LINES_SUFFIXES)
_MOST_FILES = 12  # for each sample
_CUT = "\n[… the middle is left out, to fit the budget …]\n"


def main_files(verification: Verification, claim_id: str) -> list[Path]:
    """The configured logs, or else the logs and tables beside the main results."""
    root = verification.root
    settings = verification.settings.claim(claim_id)
    results = [root / settings.results] if settings.results else []
    # A JSON result is in the question already.
    files = [path for path in results if path.suffix.lower() != ".json"]
    if settings.logs:
        names = input_files.expand(root, settings.logs, setting="logs")
        return files + [root / name for name in verification.digests(names)]
    for folder in (path.parent for path in results):
        # A table at the top of a repository may as well be a private data set.
        suffixes = _LOG_SUFFIXES if folder == root else _LOG_SUFFIXES + _TABLE_SUFFIXES
        files += [each for each in sorted(folder.glob("*")) if each.suffix in suffixes]
    return files


def variant_files(variant: Variant) -> list[Path]:
    tables = [path for path in variant.data_files if path.suffix in _TABLE_SUFFIXES]
    return [variant.folder / LOG_FILE, *tables]


def _shares(sizes: Sequence[int], budget: int) -> list[int]:
    """Divide a budget evenly, and what the small ones do not need among the rest."""
    shares = [0] * len(sizes)
    smallest_first = sorted(range(len(sizes)), key=sizes.__getitem__)
    for done, index in enumerate(smallest_first):
        shares[index] = min(sizes[index], budget // (len(sizes) - done))
        budget -= shares[index]
    return shares


def _clipped(text: str, share: int) -> str:
    if len(text) <= share:
        return text
    half = max(0, share - len(_CUT)) // 2
    return text[:half] + _CUT + text[len(text) - half :]


def _text_of(path: Path, budget: int) -> str:
    """A file's text, or at least as much of both its ends as could fit."""
    try:
        if path.stat().st_size <= 2 * budget:
            return printable(read_start(path, 2 * budget))
        return printable(read_start(path, budget) + _CUT + read_end(path, budget))
    except (FileError, OSError):
        return "[… it cannot be read …]"


def attach(
    verification: Verification, sample: AuditSample, paths: Sequence[Path], budget: int
) -> AuditSample:
    """The sample with the text of these files, and all of it within `budget`."""
    files = [path for path in dict.fromkeys(paths) if path.is_file()]
    texts = {
        verification.workspace.relative(path): _text_of(path, budget)
        for path in files[:_MOST_FILES]
    }
    result = to_json(sample.result, indent=None)
    result_share, *shares = _shares([len(result), *map(len, texts.values())], budget)
    attachments = {
        name: _clipped(text, share)
        for (name, text), share in zip(texts.items(), shares, strict=True)
    }
    if files[_MOST_FILES:]:
        attachments["…"] = f"[… {len(files[_MOST_FILES:])} more files are left out …]"
    update: dict[str, object] = {"attachments": attachments}
    if len(result) > result_share:
        update["result"] = _clipped(result, result_share)
    return sample.model_copy(update=update)
