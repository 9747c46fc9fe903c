"""Hermes's config, and how it becomes the child's command and environment."""

import json
import os
import sys
from functools import cached_property
from pathlib import Path
from typing import Any

from . import host

HERE = Path(__file__).parent
KEYS = ("home", "lease_db", "instance_name", "chrome_path", "pass_env", "command")
PLACES = ("HOME", "TMPDIR", "TERM", "DISPLAY", "XDG_CACHE_HOME", "PLAYWRIGHT_BROWSERS_PATH", "CHROME_PATH")
INSTALL = 'Install Node (20.19 or later) and Onceover, then run "onceover hermes install".'


class Unavailable(Exception):
    """Onceover cannot answer. The message says what to do."""


def default_home() -> Path:
    """The same folder that the CLI picks."""
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support" / "onceover"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "onceover"


class Settings:
    """Read on first use, and then fixed, as the child's environment is."""

    def __init__(self, ctx: Any) -> None:
        self._ctx = ctx
        self.catalogue: dict[str, Any] = json.loads((HERE / "catalogue.json").read_bytes())

    @cached_property
    def _values(self) -> dict[str, Any]:
        if hasattr(self._ctx, "get_config"):
            return {key: self._ctx.get_config(key) for key in KEYS}
        found = host.ask("hermes_cli.config", "load_config")
        for key in ("plugins", "entries", "onceover", "settings"):
            found = (found or {}).get(key)
        return dict(found or {})

    def _words(self, key: str) -> list[str]:
        value = self._values.get(key) or []
        return [str(word) for word in value] if isinstance(value, list) else [str(value)]

    @cached_property
    def home(self) -> Path:
        named = self._values.get("home") or os.environ.get("ONCEOVER_HOME")
        return Path(named).expanduser().absolute() if named else default_home()

    @property
    def name(self) -> str:
        return str(self._values.get("instance_name") or f"hermes-{getattr(self._ctx, 'profile_name', 'default')}")

    @property
    def lease_db(self) -> str:
        return os.path.expanduser(self._values.get("lease_db") or os.environ.get("ONCEOVER_LEASE_DB", ""))

    @property
    def lease_file(self) -> Path | None:
        """None if the shared record is on a server."""
        return None if "://" in self.lease_db else Path(self.lease_db or self.home / "lease.db").absolute()

    def has_lease(self) -> bool:
        return self.lease_file is None or self.lease_file.exists()

    def command(self) -> list[str]:
        if chosen := self._words("command"):
            return chosen
        launcher = HERE / "launcher.json"
        installed: list[str] = json.loads(launcher.read_bytes())["command"] if launcher.exists() else []
        if installed and all(map(os.path.exists, installed)):
            return installed
        import shutil

        if found := shutil.which("onceover"):
            return [found]
        raise Unavailable(f"Node or Onceover was not found. {INSTALL}")

    def environment(self) -> dict[str, str]:
        """An allow-list, since Hermes keeps its provider keys in its own environment."""
        allowed = {*self.catalogue["environment"], *PLACES, *self._words("pass_env")}
        kept = {name: value for name, value in os.environ.items() if name in allowed or name.startswith("ONCEOVER_")}
        chosen = {
            "ONCEOVER_HOME": self.home,
            "ONCEOVER_LEASE_DB": self.lease_db,
            "CHROME_PATH": self._values.get("chrome_path"),
            "HERMES_HOME": host.ask("hermes_constants", "get_hermes_home") or os.environ.get("HERMES_HOME"),
        }
        return kept | {name: str(value) for name, value in chosen.items() if value}
