import contextlib
import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from userbench import TravelEnv

ROOT = Path(__file__).parents[3]


class RoomyServer(ThreadingHTTPServer):
    request_queue_size = 64


@pytest.fixture(scope="session")
def binary(tmp_path_factory):
    if given := os.environ.get("USERBENCH_BINARY"):
        return str(Path(given).resolve())
    built = tmp_path_factory.mktemp("bin") / "userbench"
    subprocess.run(["go", "build", "-o", built, "."], cwd=ROOT, check=True)
    return str(built)


@pytest.fixture(autouse=True)
def _isolated(binary, tmp_path, monkeypatch):
    """Keeps the developer's config files, keys and proxies out of the tests."""
    for name in list(os.environ):
        if name.upper().endswith(("_API_KEY", "_PROXY", "_BASE_URL", "USERBENCH_TOKEN", "_SUITE_SECRET")):
            monkeypatch.delenv(name)
    for name in ("HOME", "XDG_CONFIG_HOME", "AppData"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("USERBENCH_BINARY", binary)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def make():
    with contextlib.ExitStack() as stack:
        yield lambda *config, **fields: stack.enter_context(TravelEnv(*config, **fields))


@pytest.fixture
def children(monkeypatch):
    """Every process that is started during the test."""
    started = []

    class Noted(subprocess.Popen):
        def __init__(self, *args, **kwargs):
            super().__init__(*args, **kwargs)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Noted)
    return started


@pytest.fixture
def serve(binary):
    """Starts `userbench serve` as its owner would, and returns the address."""
    with contextlib.ExitStack() as stack:

        def start(*flags, **variables):
            command = [binary, "serve", "--listen=127.0.0.1:0", "--exit-with-stdin", *flags]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            child = stack.enter_context(subprocess.Popen(command, env=os.environ | variables, text=True, **pipes))
            return child.stdout.readline().strip()

        yield start


@pytest.fixture
def mock():
    """Serves answer(request, body) on loopback. It returns a status and bytes, or None to drop the connection."""
    with contextlib.ExitStack() as stack:

        def start(answer):
            class Handler(BaseHTTPRequestHandler):
                protocol_version = "HTTP/1.1"
                disable_nagle_algorithm = True

                def do_POST(self):
                    reply = answer(self, self.rfile.read(int(self.headers.get("Content-Length", 0))))
                    if reply is None:
                        self.close_connection = True
                        return
                    self.send_response(reply[0])
                    self.send_header("Content-Type", "application/json")
                    self.send_header("Content-Length", str(len(reply[1])))
                    self.end_headers()
                    self.wfile.write(reply[1])

                do_DELETE = do_POST

                def log_message(self, *args):
                    pass

            server = stack.enter_context(RoomyServer(("127.0.0.1", 0), Handler))
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return f"http://127.0.0.1:{server.server_port}"

        yield start


@pytest.fixture
def report(binary):
    def run(folder):
        done = subprocess.run([binary, "report", folder, "--format=json"], capture_output=True, check=True)
        return json.loads(done.stdout)["groups"]

    return run
