"""A strict stand-in for Hermes. It loads a plugin folder, and does what each line of JSON on stdin says."""

import argparse
import importlib.util
import inspect
import json
import re
import sys
import threading
import types
import uuid
from pathlib import Path

folder, release, settings = Path(sys.argv[1]), sys.argv[2], json.loads(sys.argv[3])
manifest = (folder / "plugin.yaml").read_text()
tools, hooks, commands, skills, events, effects = {}, {}, {}, {}, [], []
interrupt = threading.Event()


def declared(name):
    assert re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", manifest), f"{name} is not in the manifest"


class OldContext:
    __slots__ = ()
    profile_name = "default"

    def register_tool(self, name, toolset, schema, handler, description=""):
        declared(name)
        assert name not in tools and schema["name"] == name and schema["parameters"]["type"] == "object"
        tools[name] = handler

    def register_hook(self, hook_name, callback):
        declared(hook_name)
        assert inspect.getfullargspec(callback).varkw, f"{hook_name} takes no **kwargs"
        hooks[hook_name] = callback

    register_middleware = register_hook

    def register_command(self, name, handler, description="", args_hint=""):
        commands["slash"] = handler

    def register_cli_command(self, name, help, setup_fn, handler_fn=None, description=""):
        commands["cli"] = (setup_fn, handler_fn)

    def register_skill(self, name, path, description=""):
        skills[name] = path.read_text()


class NewContext(OldContext):
    __slots__ = ()

    def get_config(self, key, default=None):
        declared(key)
        return settings.get(key, default)

    def emit(self, event, payload=None):
        declared(event)
        events.append([event, payload])

    def on_unload(self, callback):
        pass


def notice(event, args):
    if event in ("subprocess.Popen", "os.mkdir") or (event == "open" and "w" in str(args[1])):
        effects.append(event)


def hook(name, **fields):
    return hooks[name](added_in_a_later_release=True, **fields)


def ask(tool, args, call="first"):
    return hook("pre_tool_call", tool_name=tool, args=args, session_id="s1", tool_call_id=call)


def handle(tool, args):
    text = hooks["tool_execution"](tool_name=tool, args=args, next_call=lambda a: tools[tool](a, session_id="s1"))
    assert isinstance(text, str)
    return json.loads(text)


def call(tool, args, approve=False):
    call_id = str(uuid.uuid4())
    directive = ask(tool, args, call_id)
    is_allowed = directive is None or (directive["action"] == "approve" and approve)
    result = handle(tool, args) if is_allowed else {"error": "BLOCKED"}
    hook("post_tool_call", tool_name=tool, tool_call_id=call_id, session_id="s1", result=json.dumps(result))
    return {"directive": directive, **result}


def shell(args):
    """Hermes's own terminal tool, after a command that printed nothing."""
    text = hooks["tool_execution"](
        tool_name="terminal", args=args, next_call=lambda _: '{"output": ""}', session_id="s1"
    )
    return json.loads(text)


def slash(text, **given):
    return commands["slash"](text, **given)


def terminal(words):
    parser = argparse.ArgumentParser()
    add_arguments, run = commands["cli"]
    add_arguments(parser.add_subparsers().add_parser("onceover"))
    run(parser.parse_args(["onceover", *words]))


def seen():
    return {"tools": list(tools), "skills": skills, "events": events, "effects": effects}


def answer(request):
    try:
        reply = {"result": ACTIONS[request.pop("do")](**request["with"])}
    except Exception as error:
        reply = {"error": repr(error)}
    sys.stdout.write(json.dumps({"id": request["id"], **reply}) + "\n")
    sys.stdout.flush()


ACTIONS = {action.__name__: action for action in (hook, ask, handle, call, shell, slash, terminal, seen, interrupt.set)}
sys.modules["tools.interrupt"] = types.SimpleNamespace(is_interrupted=interrupt.is_set)
config = {"plugins": {"entries": {"onceover": {"settings": settings}}}}
sys.modules["hermes_cli.config"] = types.SimpleNamespace(load_config=lambda: config)
sys.dont_write_bytecode = True
sys.addaudithook(notice)

spec = importlib.util.spec_from_file_location("plugin", folder / "__init__.py")
sys.modules["plugin"] = plugin = importlib.util.module_from_spec(spec)
spec.loader.exec_module(plugin)
plugin.register(OldContext() if release == "old" else NewContext())
for line in sys.stdin:
    threading.Thread(target=answer, args=(json.loads(line),), daemon=True).start()
