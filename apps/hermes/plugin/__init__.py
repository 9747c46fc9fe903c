"""Onceover for Hermes Agent. It only registers and relays: the work is done in one Node child."""

from pathlib import Path
from typing import Any

from .commands import Commands
from .events import Events
from .hooks import Hooks
from .relay import Relay
from .settings import Settings
from .tools import Tools

SKILLS = {
    "repair": "Reproduce, repair and verify a duplicate or lost write in a web app",
    "traffic": "Record HTTP traffic, audit it for drift, inject faults and replay requests",
}


def register(ctx: Any) -> None:
    """Starts nothing and creates no file."""
    settings = Settings(ctx)
    events = Events(ctx)
    relay = Relay(settings, events.emit)
    tools = Tools(settings.catalogue["tools"], relay)
    hooks = Hooks(settings, relay, tools, events)
    commands = Commands(settings, relay)

    for tool in settings.catalogue["tools"]:
        schema = {key: tool[key] for key in ("name", "description", "parameters")}
        ctx.register_tool(
            name=tool["name"],
            toolset="onceover",
            schema=schema,
            handler=tools.handler(tool["name"]),
            description=tool["description"],
        )
    ctx.register_hook("pre_tool_call", tools.pre_tool_call)
    ctx.register_hook("post_tool_call", hooks.post_tool_call)
    ctx.register_hook("pre_verify", hooks.pre_verify)
    ctx.register_hook("pre_llm_call", hooks.pre_llm_call)
    ctx.register_hook("on_session_start", hooks.on_session_start)
    ctx.register_middleware("tool_execution", hooks.tool_execution)
    ctx.register_command(
        "onceover",
        commands.slash,
        description="Experiments, recorded traffic and the shared speaker",
        args_hint="[status|runs|run|simulate|replay|here|leave|answer]",
    )
    ctx.register_cli_command("onceover", "The Onceover command line", commands.add_arguments, commands.terminal)
    for name, description in SKILLS.items():
        ctx.register_skill(name, Path(__file__).parent / "skills" / name / "SKILL.md", description)
    if hasattr(ctx, "on_unload"):
        ctx.on_unload(relay.close)
