"""What Hermes knows about the present call. Each part is missing from some release."""

import os
from collections.abc import Mapping
from importlib import import_module
from typing import Any

LOCAL_PLATFORMS = ("local", "cli", "tui", "desktop")


def find(module: str, function: str) -> Any:
    try:
        return getattr(import_module(module), function)
    except (ImportError, AttributeError):
        return None


def ask(module: str, function: str, *args: str) -> Any:
    found = find(module, function)
    return found(*args) if found else None


def warn(message: str) -> None:
    import logging

    logging.getLogger(__package__).warning("%s", message)


def folder() -> str:
    return str(ask("agent.runtime_cwd", "resolve_agent_cwd") or os.getcwd())


def is_interrupted() -> bool:
    return bool(ask("tools.interrupt", "is_interrupted"))


def is_local(given: Mapping[str, Any]) -> bool:
    """An empty platform proves nothing: some gateways leave it empty too."""
    platform = given.get("platform") or ask("gateway.session_context", "get_session_env", "HERMES_SESSION_PLATFORM")
    if platform:
        return platform in LOCAL_PLATFORMS
    return os.environ.get("HERMES_INTERACTIVE") == "1" and not os.environ.get("_HERMES_GATEWAY")
