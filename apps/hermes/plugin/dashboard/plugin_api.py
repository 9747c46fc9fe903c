"""Forwards the calls of the web tab and of Desktop to the Node child. Hermes has already checked who is calling."""

import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from fastapi import APIRouter  # type: ignore[import-not-found, unused-ignore]

# Hermes imports this file alone, so the plugin's folder is made a package here.
package = ModuleType(f"{__name__}_package")
package.__path__ = [str(Path(__file__).parent.parent)]
sys.modules[package.__name__] = package
settings = import_module(".settings", package.__name__)
# Events are for other plugins, which cannot be reached without a plugin's context.
relay = import_module(".relay", package.__name__).Relay(settings.Settings(None), lambda *_: None)


def forward(surface: Literal["tab", "desktop"], operation: str, body: dict[str, Any]) -> Any:
    """A failure is an ordinary reply too: Hermes's own helpers would drop the plan and ticket in an error's body."""
    try:
        return relay.ask("page", surface=surface, operation=operation, input=body)
    except settings.Unavailable as error:
        return {"error": {"code": "unavailable", "message": str(error)}}


router = APIRouter()
router.add_api_route("/{surface}/{operation}", forward, methods=["POST"])
