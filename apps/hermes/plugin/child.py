"""The Node process, spoken to in lines of JSON. It ends when its input closes, however Hermes ends."""

import json
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from . import host
from .settings import INSTALL, Unavailable

POLL_SECONDS = 0.1
WIND_DOWN_SECONDS = 5.0

Message = dict[str, Any]


class Child:
    """`on_news` gets the lines that answer no request. Both callbacks run in the reader's thread."""

    def __init__(
        self,
        command: list[str],
        environment: dict[str, str],
        on_news: Callable[[Message], None],
        on_end: Callable[["Child"], None],
    ) -> None:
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
            raise Unavailable(f"Onceover did not start: {error}. {INSTALL}") from error
        self._writing = threading.Lock()
        self._waiting: dict[int, SimpleQueue[Message]] = {}
        self._ending: str | None = None
        threading.Thread(target=self._read, args=(on_news, on_end), name="onceover-relay", daemon=True).start()

    def _read(self, on_news: Callable[[Message], None], on_end: Callable[["Child"], None]) -> None:
        assert self._process.stdout
        stray, has_answered = b"", False
        with self._process.stdout as lines, self._errors as errors:
            for line in lines:
                try:
                    message = json.loads(line)
                    number = message["id"]
                except (ValueError, KeyError, TypeError):
                    stray = line
                    continue
                has_answered = True
                if number is None:
                    on_news(message)
                elif replies := self._waiting.get(number):
                    replies.put(message)
            code = self._process.wait()
            errors.seek(max(0, errors.seek(0, 2) - 1000))
            last_words = f"exit {code}. {(errors.read() + stray[:1000]).decode(errors='replace')}".strip()
        mend = "Call again, and a new one answers." if has_answered else INSTALL
        self._ending = f"Onceover's Node process ended ({last_words}). {mend}"
        self.close()
        on_end(self)

    def is_alive(self) -> bool:
        return self._ending is None and self._process.poll() is None

    def send(self, message: Message) -> None:
        assert self._process.stdin
        line = json.dumps(message, allow_nan=False).encode() + b"\n"
        # A closed pipe means that the child has ended, which the reader reports.
        with self._writing, suppress(OSError, ValueError):
            self._process.stdin.write(line)
            self._process.stdin.flush()

    def ask(self, request: Message, seconds: float) -> Message:
        number = request["id"]
        replies = self._waiting[number] = SimpleQueue()
        try:
            self.send(request)
            return self._wait(replies, time.monotonic() + seconds)
        except BaseException:
            self.send({"id": number, "method": "cancel"})
            if self.is_alive():
                with suppress(Empty):
                    replies.get(timeout=WIND_DOWN_SECONDS)
            raise
        finally:
            del self._waiting[number]

    def _wait(self, replies: SimpleQueue[Message], deadline: float) -> Message:
        while True:
            ending = self._ending
            with suppress(Empty):
                return replies.get(timeout=POLL_SECONDS)
            if ending is not None:
                raise Unavailable(ending)
            if host.is_interrupted():
                raise Unavailable("The user interrupted the call, and it was cancelled.")
            if time.monotonic() > deadline:
                raise Unavailable("Onceover did not answer in time, and the call was cancelled.")

    def close(self) -> None:
        assert self._process.stdin
        with self._writing, suppress(OSError):
            self._process.stdin.close()
