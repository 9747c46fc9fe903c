"""`/onceover` in a chat, and `hermes onceover` in a terminal."""

import os
import sys
from typing import TYPE_CHECKING, Any

from . import host
from .relay import Relay
from .settings import Settings, Unavailable

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace


class Commands:
    def __init__(self, settings: Settings, relay: Relay) -> None:
        self._settings = settings
        self._relay = relay

    def slash(self, raw_args: str = "", **given: Any) -> str:
        facts: dict[str, Any] = {"isLocal": host.is_local(given), "hasLease": self._settings.has_lease()}
        try:
            return str(self._relay.ask("command", text=raw_args, **facts))
        except Unavailable as error:
            return str(error)

    @staticmethod
    def add_arguments(parser: "ArgumentParser") -> None:
        from argparse import REMAINDER

        # With no prefix that can be typed, options such as --help are passed on like any other word.
        parser.prefix_chars = "\0"
        parser.add_argument("words", nargs=REMAINDER)

    def terminal(self, args: "Namespace") -> None:
        """The CLI takes this process's place, and with it the terminal, the signals and the exit code."""
        try:
            command = [*self._settings.command(), *args.words]
            sys.stdout.flush()
            os.execvpe(command[0], command, self._settings.environment())
        except (Unavailable, OSError) as error:
            print(error, file=sys.stderr)
            raise SystemExit(2) from error
