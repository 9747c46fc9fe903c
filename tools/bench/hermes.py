"""Times the installed plugin in this process: python3 tools/bench/hermes.py"""

import importlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CLI = Path(__file__).parents[2] / "apps/cli/bin/onceover.js"


class Context:
    def __init__(self):
        self.calls = {}

    def register_tool(self, name, handler, **_):
        self.calls[name] = handler

    def register_hook(self, name, callback):
        self.calls[name] = callback

    def on_unload(self, callback):
        self.close = callback

    def __getattr__(self, _):
        return lambda *_, **__: None


def report(label, work, times=200):
    samples = []
    for _ in range(times):
        started = time.perf_counter()
        work()
        samples.append((time.perf_counter() - started) * 1000)
    print(f"{label:44}{statistics.median(samples):9.3f} ms")


def tool(name):
    result = ctx.calls[name]({})
    assert result.startswith('{"ok":true'), result


with tempfile.TemporaryDirectory() as folder:
    os.environ["ONCEOVER_HOME"] = f"{folder}/home"
    subprocess.run(["node", CLI, "hermes", "install", "--hermes-home", folder], check=True, capture_output=True)
    sys.path.insert(0, f"{folder}/plugins")
    ctx = Context()
    report("First import and registration", lambda: importlib.import_module("onceover").register(ctx), 1)
    report("Registration", lambda: sys.modules["onceover"].register(Context()))
    report("pre_tool_call for another plugin", lambda: ctx.calls["pre_tool_call"](tool_name="terminal"))
    report("pre_llm_call with no shared record", ctx.calls["pre_llm_call"])
    report("First tool call, with Node's start", lambda: tool("onceover_experiment_list"), 1)
    report("pre_verify with nothing watched", lambda: ctx.calls["pre_verify"](changed_paths=["a.js"]))
    for name in ("onceover_experiment_list", "onceover_traces_list", "onceover_lease_context"):
        report(f"Warm {name}", lambda name=name: tool(name))
    ctx.close()
