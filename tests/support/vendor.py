"""A loopback server that speaks the OpenAI, Anthropic and Lakera protocols.

It rejects the requests that real servers reject. `dialect` says which kind of
OpenAI-compatible server it is, as `vendor_rules` describes.

A test makes it misbehave by listing faults, one for each of the next requests:

    None            an ordinary reply
    429, 500        that HTTP status, or any other
    (400, {...})    that status, with that JSON
    "stall"         no reply until `release` is set
    "refusal"       the model refuses to answer, and the response says so
    "apology"       it refuses in prose
    "filtered"      a content filter rejects the prompt
    "broken"        the model's text is not JSON
    "garbage"       the response itself is not JSON
    "redirect"      a redirect to `redirect_to`
"""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import vendor_rules

_LONGEST_STALL_SECONDS = 60
_SHUTDOWN_POLL_SECONDS = 0.02
_INPUT_TOKENS = 100
_ANSWER_TOKENS = 10
_APOLOGY = "I'm sorry, but I can't help with that."
_FILTERED = {
    "error": {
        "message": "The prompt triggered the content management policy.",
        "param": "prompt",
        "code": "content_filter",
    }
}
_FILTERED_BY_ANTHROPIC = {
    "type": "error",
    "error": {
        "type": "invalid_request_error",
        "message": "Output blocked by content filtering policy",
    },
}


def _openai_reply(text, refuses, tokens, is_cut):
    message = {"content": text}
    if refuses:
        message = {"content": None, "refusal": "no"}
    return {
        "choices": [
            {"message": message, "finish_reason": "length" if is_cut else "stop"}
        ],
        "usage": {"prompt_tokens": _INPUT_TOKENS, "completion_tokens": tokens},
    }


def _anthropic_reply(text, refuses, tokens, is_cut):
    content = [{"type": "text", "text": text}]
    stop_reason = "refusal" if refuses else "end_turn"
    if is_cut:
        content = [{"type": "thinking", "thinking": "Let me see."}]
        stop_reason = "max_tokens"
    return {
        "content": content,
        "stop_reason": stop_reason,
        # With the cached tokens, this is the same usage as in the OpenAI reply.
        "usage": {
            "input_tokens": _INPUT_TOKENS - 10,
            "cache_read_input_tokens": 10,
            "output_tokens": tokens,
        },
    }


class Vendor:
    """What the server will answer, and what it has been sent."""

    def __init__(self, answer):
        # Turns the system and the user message into the object that the model replies.
        self.answer = answer
        self.faults = []
        self.dialect = "openai"
        # What the model thinks away before it answers, unless its effort is "none".
        self.thinking_tokens = 0
        # The detectors of Lakera's policy.
        self.detectors = ["pii/email", "prompt_attack"]
        self.redirect_to = ""
        self.release = threading.Event()
        self.url = ""

        self.lock = threading.Lock()
        # The body and the headers of each request so far.
        self.requests = []
        self.headers = []
        self.in_flight = 0
        self.most_in_flight = 0

    def handle(self, path, headers, body):
        """Note a request, and return the status and the bytes of the response."""
        with self.lock:
            self.requests.append(body)
            self.headers.append(headers)
            fault = self.faults.pop(0) if self.faults else None
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        status, reply = self.respond(path, body, fault)
        with self.lock:
            self.in_flight -= 1
        if fault == "garbage":
            return status, b"<html>"
        return status, json.dumps(reply).encode()

    def respond(self, path, body, fault):
        """The status and the JSON of the reply, in the protocol that `path` implies."""
        if isinstance(fault, int):
            return fault, {"error": {"type": "error", "message": f"fault {fault}"}}
        if isinstance(fault, tuple):
            return fault
        if fault == "redirect":
            return 307, {}
        if fault == "stall":
            self.release.wait(_LONGEST_STALL_SECONDS)
        rejection = vendor_rules.rejection(path, body, self.dialect)
        if rejection:
            return rejection
        if path.endswith("/guard"):
            return 200, self._guard(body)

        is_anthropic = path.endswith("/messages")
        if fault == "filtered":
            return 400, _FILTERED_BY_ANTHROPIC if is_anthropic else _FILTERED
        text = {"broken": "{broken", "apology": _APOLOGY}.get(fault)
        if text is None:
            messages = body["messages"]
            # Anthropic has a field for it. For OpenAI it is the first message.
            system = body.get("system") or messages[0]["content"]
            text = json.dumps(self.answer(system, messages[-1]["content"]))
            if is_anthropic:
                text = f"```json\n{text}\n```"

        tokens = _ANSWER_TOKENS
        if body.get("reasoning_effort") != "none" and "thinking" not in body:
            tokens += self.thinking_tokens
        limit = vendor_rules.honoured_limit(body, self.dialect)
        is_cut = tokens > limit
        reply = _anthropic_reply if is_anthropic else _openai_reply
        refuses = fault == "refusal"
        return 200, reply("" if is_cut else text, refuses, min(tokens, limit), is_cut)

    def _guard(self, body):
        text = body["messages"][0]["content"]
        detected = {
            "pii/email": "@" in text,
            "prompt_attack": self.answer("", text)["probability"] > 0.5,
        }
        reply = {"flagged": any(detected[name] for name in self.detectors)}
        if body.get("breakdown"):
            reply["breakdown"] = [
                {"detector_type": name, "detected": detected[name], "message_id": 0}
                for name in self.detectors
            ]
        return reply


@contextmanager
def serving(answer):
    """Run a server on a free port, and yield its Vendor."""
    vendor = Vendor(answer)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status, data = vendor.handle(self.path, str(self.headers), body)
            # The client may have timed out, or been killed, in the meantime.
            with suppress(OSError):
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(data)))
                self.send_header("Retry-After", "0")
                if status == 307:
                    self.send_header("Location", vendor.redirect_to + self.path)
                self.end_headers()
                self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        vendor.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(
            target=server.serve_forever, args=(_SHUTDOWN_POLL_SECONDS,), daemon=True
        ).start()
        try:
            yield vendor
        finally:
            vendor.release.set()
            server.shutdown()
