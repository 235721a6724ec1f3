"""Where Sidecar keeps things. `sidecar connect` imports this, so it must stay light."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple, Self

from sidecar import __version__

SYSTEM_ORG_POLICY = Path("/etc/sidecar/org.toml")
KEY_VARIABLE_PREFIX = "SIDECAR_KEY_"

# Variables that change whom a daemon talks to, or as whom.
_IDENTITY_VARIABLES = frozenset({
    "HOME", "SIDECAR_ORG_POLICY", "SSL_CERT_FILE", "SSL_CERT_DIR", "PYTHON_KEYRING_BACKEND",
    "DBUS_SESSION_BUS_ADDRESS", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
})  # fmt: skip
_MAX_SOCKET_PATH_BYTES = 100  # macOS allows 104, and Linux 108.


class Paths(NamedTuple):
    config: Path
    data: Path
    cache: Path
    runtime: Path

    @classmethod
    def from_environment(cls) -> Self:
        if home := os.environ.get("SIDECAR_HOME"):
            return cls.under(Path(home).expanduser().absolute())
        import platformdirs

        folders = platformdirs.PlatformDirs("sidecar", appauthor=False)
        cache = folders.user_cache_path
        runtime = os.environ.get("XDG_RUNTIME_DIR")
        return cls(
            config=folders.user_config_path / "config.toml",
            data=folders.user_data_path,
            cache=cache,
            runtime=Path(runtime, "sidecar") if runtime else cache / "run",
        )

    @classmethod
    def under(cls, home: Path) -> Self:
        return cls(
            config=home / "config.toml", data=home / "data", cache=home / "cache", runtime=home / "run"
        )

    @property
    def database(self) -> Path:
        return self.data / "sidecar.db"

    @property
    def key_file(self) -> Path:
        return self.data / "keys.json"

    @property
    def daemon_log(self) -> Path:
        return self.cache / "daemon.log"

    @property
    def socket(self) -> Path:
        """Named after the version and the environment, so that nobody is served under another's."""
        environment = sorted(
            (name, value)
            for name, value in os.environ.items()
            if name.upper() in _IDENTITY_VARIABLES or name.startswith(KEY_VARIABLE_PREFIX)
        )
        digest = hashlib.sha256(ascii((__version__, self, environment)).encode()).hexdigest()
        socket = self.runtime / f"{digest[:16]}.sock"
        if len(bytes(socket)) > _MAX_SOCKET_PATH_BYTES:
            return Path("/tmp", f"sidecar-{os.getuid()}", socket.name)
        return socket


def key_variable(name: str) -> str:
    return KEY_VARIABLE_PREFIX + name.replace("-", "_").replace(".", "_").upper()


def environment_without_keys() -> dict[str, str]:
    """For child processes that read strangers' text."""
    return {name: value for name, value in os.environ.items() if not name.startswith(KEY_VARIABLE_PREFIX)}


def make_private_folder(folder: Path) -> None:
    """Create a folder that is the user's alone, or make sure that it is."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not hasattr(os, "getuid"):
        return
    if folder.lstat().st_uid != os.getuid():
        raise PermissionError(0, "It belongs to another user", str(folder))
    if folder.stat().st_mode & 0o077:
        folder.chmod(0o700)
