"""Lakera Guard, a service that runs a policy of detectors over a text."""

import json
import urllib.error
import urllib.request
from http.client import HTTPException

from ..base.values import Object, as_list, as_object
from .destination import Destination
from .models import CallFailed, Prompt, Reply
from .responses import parse_body, read_error

_MOST_BYTES = 2**20


def request(prompt: Prompt, project_id: str | None) -> Object:
    body: Object = {
        "messages": [{"role": "user", "content": prompt.user}],
        # `flagged` alone is true for any detector, such as that of personal data.
        "breakdown": True,
    }
    if project_id:
        body["project_id"] = project_id
    return body


def send(destination: Destination, key: str, body: Object) -> Reply:
    """Make one request. The reply's text is the response's JSON."""
    post = urllib.request.Request(
        url=f"{destination.url.rstrip('/')}/guard",
        data=json.dumps(body).encode(),
        headers={"Content-Type": "application/json"},
    )
    # An ordinary header would follow a redirect, and give the key to another host.
    post.add_unredirected_header("Authorization", f"Bearer {key}")
    try:
        data = _exchange(post, destination)
    except (OSError, HTTPException) as error:
        reason = getattr(error, "reason", None)
        connected = not isinstance(reason, ConnectionRefusedError)
        message = f"{destination.host}: {error}"
        raise CallFailed(message, retry=True, billed=connected) from error
    # It is priced by the call, not by the token.
    return Reply(json.dumps(parse_body(data)), tokens=(0, 0))


def _exchange(post: urllib.request.Request, destination: Destination) -> bytes:
    timeout = destination.endpoint.timeout_seconds
    try:
        with urllib.request.urlopen(post, timeout=timeout) as response:
            return response.read(_MOST_BYTES)
    except urllib.error.HTTPError as error:
        # The error is also the open response, which has to be closed.
        with error:
            data = error.read(_MOST_BYTES)
        retry_after = error.headers.get("Retry-After")
        rejection = read_error(error.code, data, retry_after, destination.key)
        raise rejection.as_failure() from error


def found_attack(response: Object) -> bool | None:
    """Whether a prompt-attack detector fired. None if none gave a verdict."""
    results = [as_object(each) for each in as_list(response.get("breakdown"))]
    verdicts = [
        each.get("detected")
        for each in results
        if each.get("detector_type") == "prompt_attack"
    ]
    if not verdicts or not all(isinstance(verdict, bool) for verdict in verdicts):
        return None
    return any(verdicts)
