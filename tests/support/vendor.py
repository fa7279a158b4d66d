"""A loopback server that speaks the OpenAI, Anthropic and Lakera protocols.

A test makes it misbehave by listing faults, one for each of the next requests:

    None       an ordinary reply
    429, 500   that HTTP status, or any other
    "stall"    no reply until `release` is set
    "refusal"  the model refuses to answer
    "broken"   the model's text is not JSON
    "garbage"  the response itself is not JSON
"""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_LONGEST_STALL_SECONDS = 60
_SHUTDOWN_POLL_SECONDS = 0.02


def _openai_reply(text, refuses):
    message = {"content": text}
    if refuses:
        message = {"content": None, "refusal": "no"}
    return {
        "choices": [{"message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10},
    }


def _anthropic_reply(text, refuses):
    return {
        "content": [{"type": "text", "text": f"```json\n{text}\n```"}],
        "stop_reason": "refusal" if refuses else "end_turn",
        # With the cached tokens, this is the same usage as in the OpenAI reply.
        "usage": {
            "input_tokens": 90,
            "cache_read_input_tokens": 10,
            "output_tokens": 10,
        },
    }


class Vendor:
    """What the server will answer, and what it has been sent."""

    def __init__(self, answer):
        # Turns the system and the user message into the object that the model replies.
        self.answer = answer
        self.faults = []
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
        if fault == "stall":
            self.release.wait(_LONGEST_STALL_SECONDS)

        messages = body["messages"]
        if path.endswith("/guard"):
            answer = self.answer("", messages[0]["content"])
            return 200, {"flagged": answer["probability"] > 0.5}

        if fault == "broken":
            text = "{broken"
        else:
            # Anthropic has a field for it. For OpenAI it is the first message.
            system = body.get("system") or messages[0]["content"]
            text = json.dumps(self.answer(system, messages[-1]["content"]))
        refuses = fault == "refusal"
        if path.endswith("/messages"):
            return 200, _anthropic_reply(text, refuses)
        return 200, _openai_reply(text, refuses)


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
