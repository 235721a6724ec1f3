"""`sidecar mcp`."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from sidecar.cli.frame import command, print_json
from sidecar.paths import path_variables
from sidecar.protocol.errors import SidecarError

# Hosts pass on little of the environment. These lead to the user's files and keyring, and hold no secret.
_DESKTOP_VARIABLES = (
    "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS",
    "PYTHON_KEYRING_BACKEND",
)  # fmt: skip


@command
async def mcp(
    print_config: Annotated[
        bool, typer.Option("--print-config", help="Print the entry for a host's list of MCP servers.")
    ] = False,
) -> None:
    """Offer web_search and fetch_url to an MCP host, on stdin and stdout."""
    if find_spec("mcp") is None:
        raise SidecarError(
            "not_configured",
            "This installation has no MCP support.",
            "Install Sidecar again with its `mcp` extra: `search-sidecar[mcp]`, or `.[mcp]` in a checkout.",
        )
    if print_config:
        print_json({"mcpServers": {"sidecar": _host_entry()}})
        return
    from sidecar.mcp.stdio import serve

    if sys.stdin.isatty():
        print("Waiting for an MCP host. To set one up, run `sidecar mcp --print-config`.", file=sys.stderr)
    await serve(Path.cwd())


def _host_entry() -> dict[str, object]:
    """By the interpreter's full path, because a desktop program seldom has the shell's PATH."""
    given = {name: value for name, value in os.environ.items() if value}
    env = path_variables()
    if home := given.get("SIDECAR_HOME"):
        env["SIDECAR_HOME"] = str(Path(home).expanduser().absolute())
    env |= {name: given[name] for name in _DESKTOP_VARIABLES if name in given}
    # `-P` keeps the working folder off the import path: a project must not supply Sidecar's modules.
    return {"command": sys.executable, "args": ["-P", "-m", "sidecar", "mcp"], "env": env}
