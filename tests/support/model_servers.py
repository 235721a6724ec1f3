"""A real llama-server and a real Ollama, on loopback and one thread. Each yields its base URL."""

import os
import socket
import subprocess
from contextlib import contextmanager

import httpx

from tests.support.http_server import LoopbackServer
from tests.support.programs import require, running, wait_until_ready


@contextmanager
def llama_server(home, *options):
    port = _free_port()
    fixed = f"--host 127.0.0.1 --port {port} --threads 1 --parallel 1 --jinja --offline --no-warmup"
    with _serving([require("llama-server"), *fixed.split(), *options], _environment(home), port, "/health"):
        yield f"http://127.0.0.1:{port}/v1"


@contextmanager
def ollama(home, **modelfiles):
    """Each model is made from a Modelfile's text, so nothing is pulled."""
    program, port = require("ollama"), _free_port()
    # Whatever Ollama might ask of another host goes to a proxy that answers 404.
    with LoopbackServer() as dead_end:
        env = _environment(home) | {
            "OLLAMA_HOST": f"127.0.0.1:{port}",
            "OLLAMA_NO_CLOUD": "1",
            "HTTP_PROXY": dead_end.url,
            "HTTPS_PROXY": dead_end.url,
        }
        with _serving([program, "serve"], env, port, "/api/version"):
            for name, text in modelfiles.items():
                (home / "Modelfile").write_text(f"{text}\nPARAMETER num_thread 1\n")
                subprocess.run([program, "create", name], cwd=home, env=env, check=True, capture_output=True)
            yield f"http://127.0.0.1:{port}/v1"


@contextmanager
def _serving(command, env, port, path):
    def is_ready():
        try:
            return httpx.get(f"http://127.0.0.1:{port}{path}", trust_env=False, verify=False).is_success
        except httpx.TransportError:
            return False

    with running(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        wait_until_ready(process, is_ready)
        yield


def _environment(home):
    return {"HOME": str(home), "PATH": os.environ["PATH"]}


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        return placeholder.getsockname()[1]
