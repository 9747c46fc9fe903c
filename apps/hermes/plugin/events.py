"""Events for other plugins (from Hermes 0.20.3), and for Desktop windows where Hermes can reach them."""

import json
from functools import cached_property
from typing import Any

from . import host

# The event that a tool's success causes, and the fields of its result that go with it.
CAUSED = {
    "onceover_chaos_add": ("chaos.rule_added", ("id", "fault", "route", "method")),
    "onceover_proxy_clear": ("recorder.cleared", ("traces", "contracts")),
    "onceover_replay": ("replay.completed", ("id", "replayedFrom", "oldStatus", "newStatus", "resolved")),
}


def as_object(result: Any) -> dict[str, Any]:
    try:
        value = json.loads(result)
    except (TypeError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


class Events:
    def __init__(self, ctx: Any) -> None:
        self._ctx = ctx

    @cached_property
    def _broadcast(self) -> Any:
        return host.find("hermes_cli.plugin_events", "broadcast_plugin_event")

    def emit(self, event: str, payload: dict[str, Any]) -> None:
        try:
            if hasattr(self._ctx, "emit"):
                self._ctx.emit(event, payload)
            if self._broadcast:
                self._broadcast("onceover", event, payload)
        except Exception as error:  # The thread that reads the child's replies must live on.
            host.warn(f"Onceover could not emit {event}: {error}")

    def tool_completed(self, tool: str, call: dict[str, Any]) -> None:
        result, session = as_object(call.get("result")), {"session_id": call.get("session_id")}
        ok = result.get("ok") is True
        self.emit("tool.completed", {"tool": tool, "ok": ok, "duration_ms": call.get("duration_ms"), **session})
        if ok and tool in CAUSED:
            event, fields = CAUSED[tool]
            self.emit(event, {field: (result.get("data") or {}).get(field) for field in fields} | session)
