"""A loopback server that speaks the OpenAI, Anthropic and Lakera protocols, faults included."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Vendor:
    """`faults` are served first, one for each request. `answer` turns (system, user) into the reply's object."""

    def __init__(self, answer):
        self.answer, self.faults, self.requests, self.headers = answer, [], [], []
        self.release, self.lock, self.url = threading.Event(), threading.Lock(), ""
        self.in_flight = self.most_in_flight = 0

    def respond(self, path, body, fault):
        if isinstance(fault, int):
            return fault, {"error": {"type": "error", "message": f"fault {fault}"}}
        if fault == "stall":
            self.release.wait(60)
        if path.endswith("/guard"):
            return 200, {
                "flagged": self.answer("", body["messages"][0]["content"])[
                    "probability"
                ]
                > 0.5
            }
        system = body.get("system") or body["messages"][0]["content"]
        text = (
            "{broken"
            if fault == "broken"
            else json.dumps(self.answer(system, body["messages"][-1]["content"]))
        )
        if path.endswith("/messages"):
            stop = "refusal" if fault == "refusal" else "end_turn"
            usage = {
                "input_tokens": 90,
                "cache_read_input_tokens": 10,
                "output_tokens": 10,
            }
            return 200, {
                "content": [{"type": "text", "text": f"```json\n{text}\n```"}],
                "stop_reason": stop,
                "usage": usage,
            }
        message = (
            {"content": None, "refusal": "no"}
            if fault == "refusal"
            else {"content": text}
        )
        usage = {"prompt_tokens": 100, "completion_tokens": 10}
        return 200, {
            "choices": [{"message": message, "finish_reason": "stop"}],
            "usage": usage,
        }


@contextmanager
def serving(answer):
    vendor = Vendor(answer)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with vendor.lock:
                vendor.requests.append(body)
                vendor.headers.append(str(self.headers))
                fault = vendor.faults.pop(0) if vendor.faults else None
                vendor.in_flight += 1
                vendor.most_in_flight = max(vendor.most_in_flight, vendor.in_flight)
            status, reply = vendor.respond(self.path, body, fault)
            data = b"<html>" if fault == "garbage" else json.dumps(reply).encode()
            with vendor.lock:
                vendor.in_flight -= 1
            with suppress(OSError):
                self.send_response(status)
                for name, value in {
                    "Content-Type": "application/json",
                    "Content-Length": len(data),
                    "Retry-After": 0,
                }.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        vendor.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield vendor
        finally:
            vendor.release.set()
            server.shutdown()
