"""Finding the answer in what a model wrote, past its thinking and its small talk."""

import json
import re
from pathlib import Path

from ..base.errors import ReadError
from ..base.files.read import parse_object
from ..base.values import Object
from .models import ReplyFault

_THINKING_STARTS = re.compile(r"\s*(<think(ing)?>|\[think\])", re.IGNORECASE)
_THINKING_ENDS = re.compile(r"</think(ing)?>|\[/think\]", re.IGNORECASE)

# Most servers have no field for a refusal, so it comes as the opening words of a reply.
_REFUSAL = re.compile(
    r"""\W*
    ((I['’]m|I\ am)\ (\w+\ )?sorry|sorry|I\ apologi[sz]e|unfortunately|as\ an?\ [^,]*)?
    [,.!\s]*(but\ )?
    I(['’]m|\ am)?\ (can['’]?t|can\ ?not|won['’]t|will\ not|unable\ to|not\ able\ to
        |not\ going\ to|(must|have\ to)\ (\w+\ )?(decline|refuse)|refuse)\b
    (?!\ (tell|determine|decide|know|be\ (sure|certain)))  # doubt is no refusal
    """,
    re.IGNORECASE | re.VERBOSE,
)
# A gateway in trouble may apologise in the same words.
_PASSING_TROUBLE = re.compile(
    r"try again|right now|at the moment|temporar|overload", re.IGNORECASE
)


def _between_braces(text: str) -> str:
    start = text.index("{") if "{" in text else 0
    end = text.rindex("}") + 1 if "}" in text else len(text)
    return text[start:end]


def is_json_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False


def _after_thinking(text: str) -> str | None:
    """What follows a model's thinking, or None if it never stopped thinking.

    The opening tag is optional, since many chat templates put it in the prompt.
    """
    *earlier_starts, last_start = [
        0,
        *(tag.end() for tag in _THINKING_ENDS.finditer(text)),
    ]
    if "}" in text[last_start:]:
        # The last tags may only be quoted, in a string of the answer itself.
        for start in earlier_starts:
            if is_json_object(_between_braces(text[start:])):
                return text[start:]
    rest = text[last_start:]
    return None if _THINKING_STARTS.match(rest) else rest


def json_in(text: str) -> Object:
    """Parse the JSON object in a model's reply, or raise ValueError.

    Models like to think aloud first, and to wrap the object in a code fence or a
    sentence. All that is cut off: a draft among the thinking is never the answer.
    """
    answer = _after_thinking(text)
    if answer is None:
        raise ValueError("it ends before the thinking does")
    try:
        return parse_object(_between_braces(answer), Path("the answer"))
    except ReadError as error:
        # The cure is left out, since it is advice on repairing a file.
        raise ValueError(f"it {error.cause}") from error


def _is_refusal(answer: str) -> bool:
    if "{" in answer or _PASSING_TROUBLE.search(answer):
        return False
    return bool(_REFUSAL.match(answer))


def fault_in(text: str, *, reached_limit: bool, thought: bool) -> ReplyFault | None:
    """Say why a reply's text is no answer, if it is none.

    `thought` is whether the response shows any thinking outside that text.
    """
    answer = _after_thinking(text)
    if answer and _is_refusal(answer):
        return "refused"
    if not reached_limit:
        return None
    # Tokens that left no text at all went into thinking that the server hides.
    if thought or answer != text or not text.strip():
        return "still thinking"
    return "cut short"
