"""Where Sidecar keeps things. `sidecar connect` imports this, so it must stay light."""

import hashlib
import os
import socket
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Self

SYSTEM_ORG_POLICY = Path("/etc/sidecar/org.toml")
KEY_VARIABLE_PREFIX = "SIDECAR_KEY_"
ACTIVATION_VARIABLES = ("VIRTUAL_ENV", "CONDA_PREFIX")

# Variables that change whom a daemon talks to, or as whom.
_IDENTITY_VARIABLES = frozenset({
    "HOME", "SIDECAR_ORG_POLICY", "SSL_CERT_FILE", "SSL_CERT_DIR", "PYTHON_KEYRING_BACKEND",
    "DBUS_SESSION_BUS_ADDRESS", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
})  # fmt: skip
_PATH_VARIABLES = ("SIDECAR_ORG_POLICY", "SSL_CERT_FILE", "SSL_CERT_DIR")
_FIRST_RELEASE = "0.1.0"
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
        cache = folders.user_cache_path.absolute()
        runtime = os.environ.get("XDG_RUNTIME_DIR")
        return cls(
            config=folders.user_config_path.absolute() / "config.toml",
            data=folders.user_data_path.absolute(),
            cache=cache,
            runtime=Path(runtime, "sidecar").absolute() if runtime else cache / "run",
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
    def results(self) -> Path:
        """Where an editor with no plugin is given its answers, as files."""
        return self.cache / "results"

    @property
    def daemon_log(self) -> Path:
        return self.cache / "daemon.log"

    @property
    def socket(self) -> Path:
        """Named after the installation and the environment, so that nobody is served under another's."""
        identity = _identity({**os.environ, **path_variables()})
        return _fitting(self.runtime / f"{self._home_id}-{_digest(installation(), self, identity)[:8]}.sock")

    def sockets(self) -> list[Path]:
        """Where daemons of this home may be, whatever their version or environment. Ours comes first."""
        own = self.socket
        # The first release's names do not tell the home, so in /tmp only this one is known to be ours.
        first_release = self.runtime / f"{_digest(_FIRST_RELEASE, self, _identity(os.environ))[:16]}.sock"
        found = [own, _fitting(first_release), *own.parent.glob(f"{self._home_id}-*.sock")]
        for folder in (self.runtime, self.cache / "run"):
            found += sorted(
                [*folder.glob(f"{self._home_id}-*.sock"), *folder.glob("[0-9a-f]" * 16 + ".sock")]
            )
        return list(dict.fromkeys(found))

    @property
    def _home_id(self) -> str:
        return _digest(str(self.config), str(self.data))[:8]


def has_unix_sockets() -> bool:
    return sys.platform != "win32" and hasattr(socket, "AF_UNIX")


def installation() -> tuple[object, ...]:
    """Changes when Sidecar is upgraded, moved or removed, because installers write every file anew."""
    marker = Path(__file__).with_name("__init__.py")
    try:
        status = marker.stat()
    except OSError:
        return ()
    prefix = Path(sys.prefix)
    return str(marker.resolve()), status.st_ino, status.st_mtime_ns, str(prefix.resolve()), prefix.is_dir()


def path_variables() -> dict[str, str]:
    """The variables that name files, made absolute: a relative one means something else in each folder."""
    resolved = {}
    for name in _PATH_VARIABLES:
        if value := os.environ.get(name):
            parts = value.split(os.pathsep) if name == "SSL_CERT_DIR" else [value]
            resolved[name] = os.pathsep.join(str(Path(part).absolute()) for part in parts if part)
    return resolved


def _identity(environment: Mapping[str, str]) -> list[tuple[str, str]]:
    return sorted(
        (name, value)
        for name, value in environment.items()
        if name.upper() in _IDENTITY_VARIABLES or name.startswith(KEY_VARIABLE_PREFIX)
    )


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _fitting(path: Path) -> Path:
    if sys.platform != "win32" and len(bytes(path)) > _MAX_SOCKET_PATH_BYTES:
        return Path("/tmp", f"sidecar-{os.getuid()}", path.name)
    return path


def active_environment(variables: Mapping[str, str] = os.environ) -> str:
    """The folder of the Python environment that a shell has activated, or else an empty string."""
    return next(filter(None, map(variables.get, ACTIVATION_VARIABLES)), "")


def key_variable(name: str) -> str:
    return KEY_VARIABLE_PREFIX + name.replace("-", "_").replace(".", "_").upper()


def environment_without_keys() -> dict[str, str]:
    """For child processes that read strangers' text."""
    return {name: value for name, value in os.environ.items() if not name.startswith(KEY_VARIABLE_PREFIX)}


def make_private_folder(folder: Path) -> None:
    """Create a folder that is the user's alone, or make sure that it is."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if sys.platform == "win32":
        return
    if folder.lstat().st_uid != os.getuid():
        raise PermissionError(0, "It belongs to another user", str(folder))
    if folder.stat().st_mode & 0o077:
        folder.chmod(0o700)
