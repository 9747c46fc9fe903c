"""Hooks around a turn. None starts Node unless there is something to look at."""

import json
import logging
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from .relay import HOOK_SECONDS, Relay
from .settings import Settings, Unavailable
from .tools import Tools

log = logging.getLogger(__name__)

EVENTS = {
    "onceover_chaos_add": "chaos.rule_added",
    "onceover_proxy_clear": "recorder.cleared",
    "onceover_replay": "replay.completed",
}


def may_be_watching(store: Path) -> bool:
    if not store.exists():
        return False
    try:
        with closing(sqlite3.connect(f"{store.as_uri()}?mode=ro", uri=True, timeout=0)) as database:
            return database.execute("select 1 from experiments where watched limit 1").fetchone() is not None
    except sqlite3.Error:
        return True


def has_succeeded(result: Any) -> bool:
    try:
        return json.loads(result)["ok"] is True
    except (TypeError, ValueError, KeyError):
        return False


class Hooks:
    def __init__(self, ctx: Any, settings: Settings, relay: Relay, tools: Tools) -> None:
        self._ctx = ctx
        self._settings = settings
        self._relay = relay
        self._tools = tools

    def _emit(self, event: str, **payload: Any) -> None:
        if hasattr(self._ctx, "emit"):
            self._ctx.emit(event, payload)

    def pre_verify(self, changed_paths: Any = None, **_: Any) -> dict[str, str] | None:
        if not changed_paths or not may_be_watching(self._settings.home / "runs.db"):
            return None
        try:
            message = self._relay.ask("reminder", seconds=HOOK_SECONDS, paths=[str(path) for path in changed_paths])
        except Unavailable as error:
            message = f"Onceover could not check its watched experiments, so call none of them verified. {error}"
        return {"action": "continue", "message": message} if message else None

    def pre_llm_call(self, **_: Any) -> dict[str, str] | None:
        if not self._settings.has_lease():
            return None
        try:
            context = self._relay.ask("excerpt", seconds=HOOK_SECONDS)
        except Unavailable as error:
            log.warning("Onceover could not read the shared record: %s", error)
            return None
        return {"context": context} if context else None

    def post_tool_call(self, tool_name: str = "", **call: Any) -> None:
        if tool_name not in self._tools.names:
            return
        self._tools.withdraw(call.get("tool_call_id") or "")
        ok, session = has_succeeded(call.get("result")), call.get("session_id")
        self._emit("tool.completed", tool=tool_name, ok=ok, duration_ms=call.get("duration_ms"), session_id=session)
        if ok and tool_name in EVENTS:
            self._emit(EVENTS[tool_name], session_id=session)

    def on_session_start(self, session_id: str = "", **_: Any) -> None:
        self._emit("session.started", session_id=session_id)
