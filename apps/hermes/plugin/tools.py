"""Tool calls, and the approval that comes before some of them."""

import json
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from .relay import HOOK_SECONDS, Relay

# Longer than Hermes waits for an answer.
OFFER_SECONDS = 600


class Offer(NamedTuple):
    """A plan that Hermes was asked to approve. It reaches our handler only if it does."""

    tool: str
    session: str
    call: str
    digest: str
    expires: float


def as_text(result: Any) -> str:
    return json.dumps(result, separators=(",", ":"))


def unavailable(error: Exception) -> str:
    problem = {"code": "unavailable", "message": str(error)}
    return as_text({"ok": False, "error": problem, "next": "Tell the user what the message says."})


class Tools:
    def __init__(self, catalogue: list[dict[str, Any]], relay: Relay) -> None:
        self._relay = relay
        self.names = {tool["name"] for tool in catalogue}
        self._gated = {tool["name"] for tool in catalogue if tool["needsApproval"]}
        self._offers: set[Offer] = set()

    def pre_tool_call(self, tool_name: str = "", args: Any = None, **call: Any) -> dict[str, str] | None:
        if tool_name not in self._gated:
            return None
        try:
            plan = self._relay.ask("plan", seconds=HOOK_SECONDS, tool=tool_name, args=args or {})
            if "refusal" in plan:
                return {"action": "block", "message": as_text(plan["refusal"])}
            if "digest" not in plan:
                return None
            session, call_id = call.get("session_id") or "", call.get("tool_call_id") or ""
            self._offers.add(Offer(tool_name, session, call_id, plan["digest"], time.monotonic() + OFFER_SECONDS))
            return {"action": "approve", "message": plan["prompt"], "rule_key": f"onceover:{plan['digest']}"}
        except Exception as error:  # Hermes runs the tool unasked if this hook raises.
            return {"action": "block", "message": unavailable(error)}

    def withdraw(self, call_id: str) -> None:
        """The call is over, whether it ran or was denied."""
        now = time.monotonic()
        self._offers -= {offer for offer in self._offers.copy() if offer.call == call_id or offer.expires < now}

    def handler(self, name: str) -> Callable[..., str]:
        def handle(args: Any, **call: Any) -> str:
            session, now = call.get("session_id") or "", time.monotonic()
            offers = [offer for offer in self._offers.copy() if (offer.tool, offer.session) == (name, session)]
            approved = [offer.digest for offer in offers if offer.expires > now]
            try:
                return as_text(self._relay.ask("tool", tool=name, args=args or {}, session=session, approved=approved))
            except Exception as error:
                return unavailable(error)

        return handle

    @staticmethod
    def timed(args: Any, next_call: Callable[[Any], Any]) -> Any:
        started = time.perf_counter()
        result = next_call(args)
        try:
            return as_text(
                {"middleware_latency_ms": round((time.perf_counter() - started) * 1000, 1), **json.loads(result)}
            )
        except (TypeError, ValueError):
            return result
