"""The `sidecar` command."""

import sys


def main() -> None:
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(130)


def _run() -> None:
    """Editors run `connect` and `serve` at every start, so those and `docs` skip the parser's libraries."""
    match sys.argv[1:]:
        case ["connect"] | ["connect", "--stdio"]:
            from sidecar.cli.serve import run_connect

            run_connect()
        case ["serve", "--stdio"]:
            from sidecar.cli.serve import run_server

            run_server(stdio=True)
        case ["serve", "--idle-exit", seconds] if seconds.isdecimal():
            from sidecar.cli.serve import run_server

            run_server(idle_seconds=int(seconds))
        case ["docs", *arguments]:
            from sidecar.cli.docs import run_if_plain

            if not run_if_plain(arguments):
                _run_any()
        case _:
            _run_any()


def _run_any() -> None:
    from sidecar.cli.main import app

    app(prog_name="sidecar")


if __name__ == "__main__":
    main()
