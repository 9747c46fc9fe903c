"""Serves an installed plugin as Hermes's web server does, with as much of FastAPI as the plugin may use."""

import importlib.util
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

folder, pages = map(Path, sys.argv[1:3])
manifest = json.loads((folder / "dashboard" / "manifest.json").read_text())
PREFIX = f"/api/plugins/{manifest['name']}/"


class APIRouter:
    def add_api_route(self, path, endpoint, *, methods):
        assert methods == ["POST"]
        self.names = [part.strip("{}") for part in path.split("/")[1:]]
        self.endpoint = endpoint


sys.modules["fastapi"] = SimpleNamespace(APIRouter=APIRouter)
name = f"hermes_dashboard_plugin_{manifest['name']}"
spec = importlib.util.spec_from_file_location(name, folder / "dashboard" / manifest["api"])
api = sys.modules[name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(api)

FILES = {
    "/entry.js": folder / "dashboard" / manifest["entry"],
    "/plugin.js": folder / "desktop" / "plugin.js",
    "/page.js": pages / "page.js",
}


class Handler(BaseHTTPRequestHandler):
    def reply(self, kind, body):
        self.send_response(200)
        self.send_header("content-type", f"{kind}; charset=utf-8")
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        if self.path in FILES:
            return self.reply("text/javascript", FILES[self.path].read_bytes())
        self.reply("text/html", (Path(__file__).parent / "page.html").read_bytes())

    def do_POST(self):
        if self.headers["x-hermes-session-token"] != "token" or self.headers["content-type"] != "application/json":
            return self.send_error(401)
        given = dict(zip(api.router.names, self.path.removeprefix(PREFIX).split("/"), strict=True))
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.reply("application/json", json.dumps(api.router.endpoint(**given, body=body)).encode())

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(server.server_port, flush=True)
sys.stdin.read()
