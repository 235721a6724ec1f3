"""`sidecar mcp`."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from sidecar.cli.frame import command, print_json
from sidecar.cli.terminal import err
from sidecar.paths import path_variables
from sidecar.protocol.errors import SidecarError
from sidecar.text import clean_line

# Hosts pass on little of the environment. These lead to the user's files and keyring, and hold no secret.
_DESKTOP_VARIABLES = (
    "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS",
    "PYTHON_KEYRING_BACKEND",
)  # fmt: skip
# The table that lists a host's servers, and the file that it is in.
_HOSTS = {
    "claude-code": ("mcpServers", "your project's .mcp.json"),
    "claude-desktop": ("mcpServers", "claude_desktop_config.json"),
    "codex": ("mcp_servers", "~/.codex/config.toml"),
    "cursor": ("mcpServers", "~/.cursor/mcp.json"),
    "vscode": ("servers", "your project's .vscode/mcp.json"),
    "zed": ("context_servers", "Zed's settings.json"),
}


@command
async def mcp(
    host: Annotated[
        str | None, typer.Argument(metavar="[HOST]", help=f"For --print-config: {', '.join(_HOSTS)}.")
    ] = None,
    print_config: Annotated[
        bool, typer.Option("--print-config", help="Print the config entry to add to your MCP host.")
    ] = False,
) -> None:
    """Offer web_search, fetch_url and search_docs to an MCP host, on stdin and stdout."""
    if find_spec("mcp") is None:
        raise SidecarError(
            "not_configured",
            "This installation has no MCP support.",
            "Install Sidecar again with its `mcp` extra: `search-sidecar[mcp]`, or `.[mcp]` in a checkout.",
        )
    if print_config:
        _print_config(host)
        return
    if host is not None:
        raise SidecarError("invalid_params", "A host can be named only with --print-config.")
    from sidecar.mcp.stdio import serve

    if sys.stdin.isatty():
        print("Waiting for an MCP host. To set one up, run `sidecar mcp --print-config`.", file=sys.stderr)
    await serve(Path.cwd())


def _print_config(name: str | None) -> None:
    """Advice goes to stderr, so that the output can be piped into a file."""
    if name is not None and (name := name.lower()) not in _HOSTS:
        message = f'Sidecar does not know the host "{clean_line(name, 40)}".'
        raise SidecarError(
            "invalid_params", message, f"Use one of {', '.join(_HOSTS)}, or none for `mcpServers`."
        )
    table, file = _HOSTS[name] if name else ("mcpServers", "your host's list of MCP servers")
    entry = {"type": "stdio"} | _host_entry() if name == "vscode" else _host_entry()
    if file.endswith(".toml"):
        import tomlkit

        print(tomlkit.dumps({table: {"sidecar": entry}}), end="")
    else:
        print_json({table: {"sidecar": entry}})
    if err.is_terminal:
        err.print(f"Add this to {file}.")
        err.print(
            "If the host shows no permission forms, run `sidecar permissions allow web.search PROVIDER`."
        )


def _host_entry() -> dict[str, object]:
    """By the interpreter's full path, because a desktop program seldom has the shell's PATH."""
    given = {name: value for name, value in os.environ.items() if value}
    env = path_variables()
    if home := given.get("SIDECAR_HOME"):
        env["SIDECAR_HOME"] = str(Path(home).expanduser().absolute())
    env |= {name: given[name] for name in _DESKTOP_VARIABLES if name in given}
    # `-P` keeps the working folder off the import path: a project must not supply Sidecar's modules.
    return {"command": sys.executable, "args": ["-P", "-m", "sidecar", "mcp"], "env": env}
