"""A scripted OpenAI-compatible server on loopback.

with ChatServer() as server:
    server.script["maker/a"] = [error(429), answer("1. Miele")]    # in turn; the last one repeats
    server.default = lambda call: answer(call.prompt.upper())      # every other model
    ... base_url = server.url ...
    assert server.asked == ["maker/a", "maker/a"]
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Response:
    """`body` is JSON, or bytes sent as they are. `trickle` sends blank lines for ever; `hold` is an Event."""

    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    trickle: bool = False
    hold: threading.Event | None = None


@dataclass
class Call:
    path: str
    headers: object
    body: dict

    @property
    def model(self):
        return self.body.get("model")

    @property
    def prompt(self):
        return "\n".join(message["content"] for message in self.body["messages"])


def answer(content, *, cost=0.001, finish_reason="stop", message=(), usage=(), **how):
    """A dict is sent as JSON text."""
    text = json.dumps(content, ensure_ascii=False) if isinstance(content, dict) else content
    choice = {
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": text, **dict(message)},
    }
    tokens = {"prompt_tokens": 100, "completion_tokens": 50, "cost": cost, **dict(usage)}
    return Response({"model": "served/model", "choices": [choice], "usage": tokens}, **how)


def ranking(*names, **how):
    return answer({"items": [{"name": name} for name in names]}, **how)


def error(code, message="it went wrong", *, status=None, **how):
    return Response({"error": {"code": code, "message": message}}, status or code, **how)


def listed(model_id, *, prompt=1e-6, completion=2e-6, schema=True, **more):
    """An entry for `server.models`, with prices per token."""
    parameters = ["max_tokens", "tools", "response_format", *(["structured_outputs"] if schema else [])]
    pricing = {"prompt": str(prompt), "completion": str(completion)}
    return {"id": model_id, "pricing": pricing, "supported_parameters": parameters, **more}


class ChatServer(ThreadingHTTPServer):
    """`routes` answers any other path. Wherever a Response goes, a function from a Call to one may go."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.routes, self.models = {}, {}, []
        self.default = ranking("Miele", "Bosch", "Beko")
        self.calls = []
        self.closing = threading.Event()
        self._lock = threading.Lock()

    @property
    def asked(self):
        return [call.model for call in self.calls if call.path.endswith("/chat/completions")]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def respond(self, call, method):
        with self._lock:
            if method == "POST":
                self.calls.append(call)
            if call.path in self.routes:
                found = self.routes[call.path]
            elif call.path == "/v1/models":
                found = Response({"data": self.models})
            elif call.path == "/v1/chat/completions":
                turns = self.script.get(call.model) or [self.default]
                found = turns.pop(0) if len(turns) > 1 else turns[0]
            else:
                found = error(404, "no such path")
        return found(call) if callable(found) else found


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        response = self.server.respond(Call(self.path, self.headers, json.loads(sent or "{}")), self.command)
        closing = self.server.closing
        closing.wait(response.delay)
        while response.hold and not response.hold.wait(0.02) and not closing.is_set():
            pass
        body = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        with suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in {"Content-Type": "application/json", **response.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            while response.trickle and not closing.wait(0.05):
                self.wfile.write(b"\n")
            self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, *_):
        pass
