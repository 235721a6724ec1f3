"""The real embedding model, and a stand-in for the hub that serves a model's files.

python -m tests.support.embedder FOLDER      downloads it, and prints its own folder
"""

import hashlib
import os
import sys
from pathlib import Path

import pytest

from sidecar.embedding.encoder import is_installed
from sidecar.models.hub import EMBEDDER, download_onnx
from tests.support.http_server import LoopbackServer, Reply, json_reply


def real_embedder():
    if not (is_installed() and (path := os.environ.get("SIDECAR_TEST_EMBEDDER"))):
        pytest.skip("onnxruntime is not installed, or SIDECAR_TEST_EMBEDDER is not set")
    return Path(path)


class FakeHub(LoopbackServer):
    """Hugging Face, with one repository: `model`'s, whose files are in `folder`."""

    def __init__(self, model, folder):
        self._files = {
            f"/{model.repository}/resolve/main/{at}": folder / name for name, at in model.files.items()
        }
        super().__init__(self._send_file)

    def env_for(self, home):
        return {"HF_ENDPOINT": self.url, "HF_HOME": str(home.path / "hf"), "HF_HUB_DISABLE_XET": "1"}

    def _send_file(self, request):
        if not (file := self._files.get(request.path)):
            return json_reply({"error": "Not found"}, 404, {"X-Error-Code": "RepoNotFound"})
        headers = {
            "ETag": hashlib.sha1(file.name.encode()).hexdigest(),
            "X-Repo-Commit": "a" * 40,
            "Content-Length": str(file.stat().st_size),
        }
        return Reply(200, b"" if request.method == "HEAD" else file.read_bytes(), headers)


if __name__ == "__main__":
    print(download_onnx(EMBEDDER, Path(sys.argv[1])))
