"""Times the installed plugin in this process: python3 tools/bench/hermes.py"""

import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CLI = ROOT / "apps/cli/bin/onceover.js"
FAULTS = ["before_delivery", "after_commit", "restart_after_commit"]
# It slows every start of Node, and the baseline starts more of them.
os.environ.pop("NODE_EXTRA_CA_CERTS", None)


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


def load_again():
    """As at a later start of Hermes, which has the standard library loaded."""
    for name in [name for name in sys.modules if name.startswith("onceover")]:
        del sys.modules[name]
    importlib.import_module("onceover").register(Context())


def tool(name, **args):
    ctx.calls["pre_tool_call"](tool_name=name, args=args)
    result = json.loads(ctx.calls[name](args))
    assert result["ok"], result
    return result["data"]


def race_the_baseline(project):
    """A warm experiment run with its plan, in turns with one Playwright script for each fault."""
    project.mkdir()
    case = (ROOT / "apps/examples/cases/checkout-broken.yaml").read_text()
    (project / "case.yaml").write_text(case.replace("../dist", str(ROOT / "apps/examples/dist")))
    subprocess.run(["git", "init", "-q", project], check=True)
    frozen = {"case": str(project / "case.yaml"), "project": str(project), "intent": "One order", "faults": FAULTS}
    experiment = tool("onceover_experiment_prepare", **frozen)["id"]
    checks = tool("onceover_doctor")["checks"]
    browser = next(check["detail"] for check in checks if check["name"] == "browser").rsplit(" (", 1)[0]

    def baseline():
        script = ["node", "tools/bench/baseline-boundary.js"]
        runs = [subprocess.run([*script, fault, "broken", browser], cwd=ROOT, capture_output=True) for fault in FAULTS]
        assert [run.stdout.strip() for run in runs] == [b"PASS", b"FAIL", b"FAIL"]

    def ours():
        scenarios = tool("onceover_experiment_run", id=experiment)["result"]["scenarios"]
        assert [scenario["verdict"] for scenario in scenarios] == ["PASS", "FAIL", "FAIL"]

    ours()
    for _ in range(3):
        time.sleep(2)  # The tabs for the next run open meanwhile.
        report("Plain Playwright", baseline, 1)
        report("Warm onceover_experiment_run", ours, 1)


with tempfile.TemporaryDirectory() as folder:
    os.environ["ONCEOVER_HOME"] = f"{folder}/home"
    subprocess.run(["node", CLI, "hermes", "install", "--hermes-home", folder], check=True, capture_output=True)
    sys.path.insert(0, f"{folder}/plugins")
    ctx = Context()
    report("First import and registration", lambda: importlib.import_module("onceover").register(ctx), 1)
    report("Import from bytecode, and registration", load_again, 21)
    report("pre_tool_call for another plugin", lambda: ctx.calls["pre_tool_call"](tool_name="terminal"))
    report("pre_llm_call with no shared record", ctx.calls["pre_llm_call"])
    report("First tool call, with Node's start", lambda: tool("onceover_experiment_list"), 1)
    report("pre_verify with nothing watched", lambda: ctx.calls["pre_verify"](changed_paths=["a.js"]))
    for name in ("onceover_experiment_list", "onceover_traces_list", "onceover_lease_context"):
        report(f"Warm {name}", lambda name=name: tool(name))
    race_the_baseline(Path(folder) / "project")
    ctx.close()
