"""Keeps one Node child: starts it on first use, and again when it dies."""

import threading
import time
from collections.abc import Callable
from itertools import count
from typing import TYPE_CHECKING, Any

from . import host
from .settings import Settings, Unavailable

if TYPE_CHECKING:
    from .child import Child

PROTOCOL = 2
# Hermes gives a hook 30 seconds.
HOOK_SECONDS = 20.0
RESTARTS_A_MINUTE = 3


class Relay:
    def __init__(self, settings: Settings, emit: Callable[[str, dict[str, Any]], None]) -> None:
        self._settings = settings
        self._emit = emit
        self._starting = threading.RLock()
        self._child: Child | None = None
        self._ids = count(1)
        # The child's proxies and its part in the lease, as it last described them.
        self._duties: Any = None
        self._restarts: list[float] = []

    def _request(self, method: str, **fields: Any) -> dict[str, Any]:
        about = {"protocol": PROTOCOL, "cwd": host.folder(), "name": self._settings.name}
        return {"id": next(self._ids), "method": method, **about, **fields}

    def _running(self) -> "Child":
        # Imported late, so that registration does not pay for the modules that start a process.
        from .child import Child

        with self._starting:
            if self._child is None or not self._child.is_alive():
                self._child = Child(self._settings.command(), self._settings.environment(), self._hear, self._replace)
                if self._duties:
                    self._child.send(self._request("resume", duties=self._duties))
            return self._child

    def _hear(self, news: dict[str, Any]) -> None:
        if "duties" in news:
            self._duties = news["duties"]
        else:
            self._emit(news["event"], news["payload"])

    def _replace(self, ended: "Child") -> None:
        """A proxy's clients cannot wait for the next tool call."""
        with self._starting:
            if ended is not self._child or not self._duties:
                return
            now = time.monotonic()
            self._restarts = [at for at in self._restarts if now - at < 60] + [now]
            try:
                if len(self._restarts) > RESTARTS_A_MINUTE:
                    raise Unavailable("It keeps ending. The next call starts it.")
                self._running()
            except Unavailable as error:
                host.warn(f"Onceover's Node process ended, with its proxies and its part in the lease. {error}")

    def ask(self, method: str, *, seconds: float = float("inf"), **fields: Any) -> Any:
        """A call that the child died under is never sent again: it may have written something."""
        reply = self._running().ask(self._request(method, **fields), seconds)
        if "error" in reply:
            raise Unavailable(reply["error"])
        return reply.get("result")

    def close(self) -> None:
        with self._starting:
            if self._child:
                self._child.close()
            self._child = self._duties = None
