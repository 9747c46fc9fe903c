"""Calls the installed plugin's tools as Hermes would: a JSON line in, a JSON line out."""

import importlib
import json
import os
import sys

calls = {}


class Context:
    profile_name = "default"

    def register_tool(self, name, handler, **_):
        calls[name] = handler

    def register_hook(self, name, callback):
        calls[name] = callback

    def __getattr__(self, _):
        return lambda *_, **__: None


sys.path.insert(0, f"{os.environ['HERMES_HOME']}/plugins")
importlib.import_module("onceover").register(Context())
for line in sys.stdin:
    name, args = json.loads(line)
    calls["pre_tool_call"](tool_name=name, args=args)
    print(calls[name](args), flush=True)
