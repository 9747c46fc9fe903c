"""Hooks around a turn. None starts Node unless there is something to look at."""

import json
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from . import host
from .events import Events, as_object
from .relay import HOOK_SECONDS, Relay
from .settings import Settings, Unavailable
from .tools import Tools

# Hermes's tools that can edit files without `pre_verify` hearing of it.
COMMAND_TOOLS = ("terminal", "execute_code", "process")


def may_have_rows(store: Path, query: str) -> bool:
    if not store.exists():
        return False
    import sqlite3

    try:
        with closing(sqlite3.connect(f"{store.as_uri()}?mode=ro", uri=True, timeout=0)) as database:
            return database.execute(query).fetchone() is not None
    except sqlite3.Error:
        return True


class Hooks:
    def __init__(self, settings: Settings, relay: Relay, tools: Tools, events: Events) -> None:
        self._settings = settings
        self._relay = relay
        self._tools = tools
        self._events = events

    def _may_be_watching(self) -> bool:
        return may_have_rows(self._settings.home / "runs.db", "select 1 from experiments where watched limit 1")

    def pre_verify(self, changed_paths: Any = None, session_id: str = "", **_: Any) -> dict[str, str] | None:
        if not changed_paths or not self._may_be_watching():
            return None
        try:
            paths = [str(path) for path in changed_paths]
            message = self._relay.ask("reminder", seconds=HOOK_SECONDS, paths=paths, session=session_id)
        except Unavailable as error:
            message = f"Onceover could not check its watched experiments, so call none of them verified. {error}"
        return {"action": "continue", "message": message} if message else None

    def tool_execution(self, tool_name: str, args: Any, next_call: Callable[[Any], Any], **call: Any) -> Any:
        """Middleware, since a `transform_tool_result` hook would displace that of another plugin."""
        if tool_name in self._tools.names:
            return self._tools.timed(args, next_call)
        result = next_call(args)
        if tool_name not in COMMAND_TOOLS:
            return result
        try:
            if self._may_be_watching() and (fields := as_object(result)):
                about: dict[str, Any] = {"folder": str(args.get("workdir") or "."), "session": call.get("session_id")}
                if message := self._relay.ask("commanded", seconds=HOOK_SECONDS, **about):
                    return json.dumps({**fields, "onceover": message}, ensure_ascii=False)
        except Exception as error:  # The command has run, and its result must arrive.
            host.warn(f"Onceover could not check its watched experiments: {error}")
        return result

    def pre_llm_call(self, **_: Any) -> dict[str, str] | None:
        file = self._settings.lease_file
        if file and not may_have_rows(file, "select 1 from lease_roles where pending or answers limit 1"):
            return None
        try:
            context = self._relay.ask("excerpt", seconds=HOOK_SECONDS)
        except Unavailable as error:
            host.warn(f"Onceover could not read the shared record: {error}")
            return None
        return {"context": context} if context else None

    def post_tool_call(self, tool_name: str = "", **call: Any) -> None:
        if tool_name in self._tools.names:
            self._tools.withdraw(call.get("tool_call_id") or "")
            self._events.tool_completed(tool_name, call)

    def on_session_start(self, session_id: str = "", **_: Any) -> None:
        self._events.emit("session.started", {"session_id": session_id})
