"""Prints the Speed table of docs/hermes.md: python3 tools/bench/hermes.py [PAIRS]"""

import importlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[2]
CLI = ROOT / "apps/cli/bin/onceover.js"
FAULTS = ["before_delivery", "after_commit", "restart_after_commit"]
PAIRS = int(sys.argv[1]) if len(sys.argv) > 1 else 7
RUNS, TRACES = 1000, 100_000
# It slows every start of Node, and the baseline starts more of them.
os.environ.pop("NODE_EXTRA_CA_CERTS", None)
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# For a new interpreter. Hermes has imported these modules by the time that it loads a plugin.
REGISTER = """
import json, pathlib, sys, threading, time, typing
class Context:
    def __getattr__(self, _):
        return lambda *_, **__: None
sys.path.insert(0, sys.argv[1])
started = time.perf_counter()
import onceover
onceover.register(Context())
print((time.perf_counter() - started) * 1000)
"""


class Hermes:
    """Calls the plugin as Hermes does, with every hook."""

    def __init__(self):
        self.calls = {}
        importlib.import_module("onceover").register(self)

    def register_tool(self, name, handler, **_):
        self.calls[name] = handler

    def register_hook(self, name, callback):
        self.calls[name] = callback

    register_middleware = register_hook

    def on_unload(self, callback):
        self.close = callback

    def __getattr__(self, _):
        return lambda *_, **__: None

    def call(self, name, handler, args):
        self.calls["pre_tool_call"](tool_name=name, args=args)
        result = self.calls["tool_execution"](tool_name=name, args=args, next_call=handler)
        self.calls["post_tool_call"](tool_name=name, result=result)
        return result

    def tool(self, name, **args):
        name = f"onceover_{name}"
        result = json.loads(self.call(name, self.calls[name], args))
        assert result["ok"], result
        return result["data"]


def timed(work):
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def typical(work, times=100):
    return median(timed(work) for _ in range(times))


def row(what, milliseconds, more=""):
    print(
        f"| {what} | {milliseconds:.{2 if milliseconds < 1 else 1 if milliseconds < 100 else 0}f} ms{more} |",
        flush=True,
    )


def registration(plugins):
    def register(is_first):
        if is_first:
            shutil.rmtree(plugins / "onceover/__pycache__", ignore_errors=True)
        return float(subprocess.check_output([sys.executable, "-c", REGISTER, plugins]))

    row("Import and registration, the first time, when Python compiles it", median(register(True) for _ in range(7)))
    row("Import and registration, later", median(register(False) for _ in range(7)))


def race_the_baseline(hermes, experiment):
    """A warm experiment run with its plan, in turns with one Playwright script for each fault."""
    checks = hermes.tool("doctor")["checks"]
    browser = next(check["detail"] for check in checks if check["name"] == "browser").rsplit(" (", 1)[0]

    def baseline():
        script = ["node", "tools/bench/baseline-boundary.js"]
        runs = [subprocess.run([*script, fault, "broken", browser], cwd=ROOT, capture_output=True) for fault in FAULTS]
        assert [run.stdout.strip() for run in runs] == [b"PASS", b"FAIL", b"FAIL"]

    def ours():
        scenarios = hermes.tool("experiment_run", id=experiment)["result"]["scenarios"]
        assert [scenario["verdict"] for scenario in scenarios] == ["PASS", "FAIL", "FAIL"]

    row("The first `experiment run` of three faults, which starts the browser", timed(ours))
    pairs = []
    for _ in range(PAIRS):
        time.sleep(2)  # The tabs for the next run open meanwhile.
        pairs.append((timed(baseline), timed(ours)))
    plain, warm = map(median, zip(*pairs, strict=True))
    ratios = [theirs / our for theirs, our in pairs]
    row("One plain Playwright script for each of those faults", plain)
    spread = f"{min(ratios):.1f} to {max(ratios):.1f} in {PAIRS} pairs"
    row("A warm `experiment run`, with its plan", warm, f": {plain / warm:.1f} times as fast ({spread})")


def prepare(hermes, project):
    project.mkdir()
    case = (ROOT / "apps/examples/cases/checkout-broken.yaml").read_text()
    (project / "case.yaml").write_text(case.replace("../dist", str(ROOT / "apps/examples/dist")))
    (project / "notes.txt").write_text("A project needs some source.")
    git = ["git", "-C", project, "-c", "user.name=Bench", "-c", "user.email=bench@example.test"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Begin"]):
        subprocess.run([*git, *words], check=True)
    frozen = {"case": str(project / "case.yaml"), "project": str(project), "intent": "One order", "faults": FAULTS}
    return hermes.tool("experiment_prepare", **frozen)["id"]


def command(hermes, project):
    hermes.call("terminal", lambda _: '{"output": ""}', {"workdir": str(project)})


def with_full_stores(hermes, experiment, project):
    seed = ["npx", "tsx", "--conditions=@onceover/source", "tools/bench/seed-home.ts", str(RUNS), str(TRACES)]
    subprocess.run(seed, cwd=ROOT, check=True)
    hermes.tool("lease_report", id="u1", task="shop", kind="update", text="Begun")
    page = hermes.tool("traces_list")
    assert page["total"] == TRACES
    for name, args in (
        ("list", {"folder": str(project)}),
        ("traces_list", {}),
        ("traces_list", {"status": "5xx"}),
        ("traces_show", {"id": page["traces"][0]["id"]}),
        ("proxy_status", {}),
        ("lease_context", {}),
        ("experiment_status", {"id": experiment}),
    ):
        label = f"A warm `{name}`{' of 5xx' if 'status' in args else ''}"
        row(label, typical(lambda name=name, args=args: hermes.tool(name, **args)))

    idle = Hermes()
    hooks = (
        lambda: idle.call("read_file", str, {}),
        lambda: command(idle, project),
        idle.calls["pre_llm_call"],
        lambda: idle.calls["pre_verify"](changed_paths=["a.js"]),
    )
    row("The slowest hook with nothing to do", max(map(typical, hooks)))
    hermes.tool("experiment_watch", id=experiment)
    row("The check after a `terminal` command, in a watched project", typical(lambda: command(hermes, project), 30))


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    os.environ["ONCEOVER_HOME"] = str(folder / "home")
    subprocess.run(["node", CLI, "hermes", "install", "--hermes-home", folder], check=True, capture_output=True)
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}, Python {sys.version.split()[0]}.")
    print(
        f"Read-only calls and hooks have {RUNS:,} runs and {TRACES:,} traces stored.\n\n| What | Median |\n| --- | --- |"
    )
    registration(folder / "plugins")
    sys.path.insert(0, str(folder / "plugins"))
    hermes = Hermes()
    row("The first tool call, which starts Node", timed(lambda: hermes.tool("experiment_list")))
    experiment = prepare(hermes, folder / "project")
    race_the_baseline(hermes, experiment)
    with_full_stores(hermes, experiment, folder / "project")
    hermes.close()
