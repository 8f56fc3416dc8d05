"""A backend for <ringside-viewer> on Python's standard library. Usage: backend.py [PORT]."""

import json
import re
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Empty, SimpleQueue
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

from transcript import OBJECT_ROWS, Json, Transcript

# A product would check its own sign-in here.
AUTHORIZATION = "Bearer example"
APP_ORIGIN = re.compile(r"http://(localhost|127\.0\.0\.1):\d+")
HEARTBEAT_SECONDS = 4
REPLY = (
    "No model runs here, but a reply streams as one would: a `rows` event starts it, and each "
    "word is a `delta`. Other scripts bring their fonts along: こんにちは, and $e^{i\\pi} + 1 = 0$."
)

transcript = Transcript()


def reply() -> None:
    index = transcript.add("assistant", "")
    for word in re.findall(r"\s*\S+", REPLY):
        time.sleep(0.04)
        transcript.extend(index, word)


def viewport(query: dict[str, str]) -> Json:
    number = int(query["objectId"]) if "objectId" in query else None
    start, end = int(query.get("atRow", 0)), int(query.get("beforeRow", OBJECT_ROWS))
    return transcript.page(number, start, end)


class Handler(BaseHTTPRequestHandler):
    def do_OPTIONS(self) -> None:
        self.begin(204, {"Access-Control-Allow-Headers": "authorization, content-type"})

    def do_GET(self) -> None:
        if self.headers["Authorization"] != AUTHORIZATION:
            return self.refuse(401, "unauthorized", "Sign in to read this transcript.")
        url = urlsplit(self.path)
        try:
            self.route(url.path, dict(parse_qsl(url.query)))
        except IndexError:
            self.refuse(404, "object_not_found", "The transcript has no such part.")
        except (KeyError, TypeError, ValueError):
            self.refuse(400, "bad_request", "The request is malformed.")
        except ConnectionError:
            pass  # The reader has left.

    do_POST = do_GET

    def route(self, path: str, query: dict[str, str]) -> None:
        match self.command, path.removeprefix("/api/sessions/on-call"):
            case "GET", "":
                self.answer({"id": "on-call", "title": "On-call assistant", "updatedAt": 0})
            case "GET", "/viewport":
                self.answer(viewport(query))
            case "GET", "/locate":
                self.answer(transcript.locate(float(query["fraction"])))
            case "GET", "/stream":
                self.stream()
            # The example's own route, which the app calls on a `send` event.
            case "POST", "/api/prompts":
                transcript.add("user", self.rfile.read(int(self.headers["Content-Length"])).decode())
                Thread(target=reply, daemon=True).start()
                self.answer({})
            case _:
                self.refuse(404, "not_found", "There is no such transcript or route.")

    def stream(self) -> None:
        events: SimpleQueue[Json] = SimpleQueue()
        with transcript.lock:
            events.put({"type": "snapshot", "page": transcript.page()})
            transcript.listeners.add(events.put)
        try:
            self.begin(200, {"Content-Type": "text/event-stream"})
            while True:
                try:
                    event = events.get(timeout=HEARTBEAT_SECONDS)
                except Empty:
                    event = {"type": "heartbeat"}
                self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())
        finally:
            with transcript.lock:
                transcript.listeners.remove(events.put)

    def begin(self, status: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        if APP_ORIGIN.fullmatch(origin := self.headers.get("Origin", "")):
            self.send_header("Access-Control-Allow-Origin", origin)
            self.send_header("Access-Control-Max-Age", "600")
        for name, value in (headers | {"Cache-Control": "no-store"}).items():
            self.send_header(name, value)
        self.end_headers()

    def answer(self, body: Json, status: int = 200) -> None:
        self.begin(status, {"Content-Type": "application/json"})
        self.wfile.write(json.dumps(body).encode())

    def refuse(self, status: int, code: str, message: str) -> None:
        self.answer({"error": {"code": code, "message": message}}, status)


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8000), Handler)
    print(f"http://127.0.0.1:{server.server_port}/api", flush=True)
    server.serve_forever()
