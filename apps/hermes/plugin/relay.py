"""The one Node child, spoken to in lines of JSON. It ends when its input closes, however Hermes ends."""

import json
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from itertools import count
from queue import Empty, SimpleQueue
from typing import Any

from . import host
from .settings import Settings, Unavailable

PROTOCOL = 1
POLL_SECONDS = 0.1
WIND_DOWN_SECONDS = 5.0
# Hermes gives a hook 30 seconds.
HOOK_SECONDS = 20.0


class Child:
    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 - closed when the child ends
        try:
            # In a session of its own, so that Ctrl-C cancels a call and leaves the proxies running.
            self._process = subprocess.Popen(
                [*command, "hermes", "relay", "--json"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                env=environment,
                start_new_session=True,
            )
        except OSError as error:
            self._errors.close()
            raise Unavailable(
                f'Onceover did not start: {error}. Install Node, and run "onceover hermes install".'
            ) from error
        self._writing = threading.Lock()
        self.waiting: dict[int, SimpleQueue[dict[str, Any]]] = {}
        self.last_words: str | None = None
        threading.Thread(target=self._read, name="onceover-relay", daemon=True).start()

    def _read(self) -> None:
        assert self._process.stdout
        stray = b""
        with self._process.stdout as lines, self._errors as errors:
            for line in lines:
                try:
                    reply = json.loads(line)
                    self.waiting[reply["id"]].put(reply)
                except (ValueError, KeyError, TypeError):
                    stray = b"" if line.startswith(b'{"id"') else line
            code = self._process.wait()
            errors.seek(max(0, errors.seek(0, 2) - 1000))
            self.last_words = f"exit {code}. {(errors.read() + stray[:1000]).decode(errors='replace')}".strip()
        self.close()

    def is_alive(self) -> bool:
        return self.last_words is None and self._process.poll() is None

    def send(self, message: dict[str, Any]) -> None:
        assert self._process.stdin
        line = json.dumps(message, allow_nan=False).encode() + b"\n"
        # A closed pipe means that the child has ended, which the reader reports.
        with self._writing, suppress(OSError, ValueError):
            self._process.stdin.write(line)
            self._process.stdin.flush()

    def close(self) -> None:
        assert self._process.stdin
        with self._writing, suppress(OSError):
            self._process.stdin.close()


class Relay:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._starting = threading.Lock()
        self._child: Child | None = None
        self._ids = count(1)

    def _running(self) -> Child:
        with self._starting:
            if self._child is None or not self._child.is_alive():
                self._child = Child(self._settings.command(), self._settings.environment())
            return self._child

    def ask(self, method: str, *, seconds: float = float("inf"), **fields: Any) -> Any:
        """A call that the child died under is never sent again: it may have written something."""
        child = self._running()
        number = next(self._ids)
        replies = child.waiting[number] = SimpleQueue()
        about = {"protocol": PROTOCOL, "cwd": host.folder(), "name": self._settings.name}
        try:
            child.send({"id": number, "method": method, **about, **fields})
            reply = self._wait(child, replies, time.monotonic() + seconds)
        except BaseException:
            child.send({"id": number, "method": "cancel"})
            if child.is_alive():
                with suppress(Empty):
                    replies.get(timeout=WIND_DOWN_SECONDS)
            raise
        finally:
            del child.waiting[number]
        if "error" in reply:
            raise Unavailable(reply["error"])
        return reply.get("result")

    @staticmethod
    def _wait(child: Child, replies: SimpleQueue[dict[str, Any]], deadline: float) -> dict[str, Any]:
        while True:
            last_words = child.last_words
            with suppress(Empty):
                return replies.get(timeout=POLL_SECONDS)
            if last_words is not None:
                raise Unavailable(f"Onceover's Node process ended ({last_words}). The next call starts a new one.")
            if host.is_interrupted():
                raise Unavailable("The user interrupted the call, and it was cancelled.")
            if time.monotonic() > deadline:
                raise Unavailable("Onceover did not answer in time, and the call was cancelled.")

    def close(self) -> None:
        with self._starting:
            if self._child:
                self._child.close()
            self._child = None
