"""The rules for single values: names, addresses, paths, hosts and keys."""

import re
from collections.abc import Iterable
from ipaddress import ip_network
from pathlib import Path
from urllib.parse import urlsplit

from sidecar.config.problem import Problem
from sidecar.net.addresses import AddressRange, ascii_host, is_unencrypted, origin_of
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.remedies import Remedy

_NAME = re.compile(r"\w[\w.-]{0,63}")
_CONTACT = re.compile(r"[!-'*-~]{3,200}")
_KEY = re.compile(r"[!-~]{1,4096}")


def check_name(key: str, name: str) -> str:
    if not _NAME.fullmatch(name):
        raise Problem(
            key,
            "is not a valid name",
            "Use up to 64 letters, digits, `-`, `_` and `.`. A secret is stored with `sidecar login NAME`.",
        )
    return name


def check_origin(key: str, url: str) -> str:
    try:
        return origin_of(url.strip())
    except ValueError:
        raise Problem(
            key,
            "is not an http or https address",
            "Write it like https://example.org or http://127.0.0.1:8888.",
        ) from None


def check_base_url(key: str, url: str, *, allow_http: bool = False) -> str:
    """The address without its query and its last slash."""
    origin = check_origin(key, url)
    parts = urlsplit(url.strip())
    if "@" in parts.netloc:
        raise Problem(
            key,
            "contains a user name or password",
            Remedy("move_login"),
        )
    if is_unencrypted(origin) and not allow_http:
        raise Problem(
            key,
            "would send queries unencrypted: http is allowed only for localhost",
            "Use https (a private CA needs a CA file: `ca_file`), or forward the port with "
            "`ssh -L 8888:localhost:8888 HOST` and use http://127.0.0.1:8888.",
        )
    if not parts.path.isprintable() or " " in parts.path:
        raise Problem(key, "contains a space or a control character", "Remove it, or write a space as %20.")
    return origin + parts.path.rstrip("/")


def check_path(key: str, path: str, relative_to: Path | None) -> Path:
    """A file's relative paths start at its own folder. A request has none to start from."""
    try:
        expanded = Path(path).expanduser()
    except (RuntimeError, ValueError):
        raise Problem(key, "starts with the home folder of an unknown user", "Write the full path.") from None
    if not path or "\0" in path or (relative_to is None and not expanded.is_absolute()):
        raise Problem(key, "is not an absolute path", "Write the full path.")
    return (relative_to or Path()) / expanded


def check_host_pattern(key: str, pattern: str) -> str:
    if pattern == "*":
        return pattern
    wildcard = "*." if pattern.startswith("*.") else ""
    try:
        return wildcard + ascii_host(pattern.removeprefix(wildcard).strip("[]"))
    except ValueError:
        raise Problem(
            key, "is not a host", "Write it like example.org or *.example.org, with no scheme, port or path."
        ) from None


def check_ranges(key: str, ranges: Iterable[str]) -> tuple[AddressRange, ...]:
    try:
        return tuple(ip_network(each.strip(), strict=False) for each in ranges)
    except ValueError:
        raise Problem(
            key, "contains something that is not an address range", 'Write it like "198.18.0.0/15".'
        ) from None


def check_contact(key: str, contact: str) -> str:
    if not _CONTACT.fullmatch(contact := contact.strip()):
        raise Problem(
            key, "is not an email address or a URL", "Write one in ASCII, with no spaces or brackets."
        )
    return contact


def check_key(key: str, source: str = "The key") -> str:
    """A pasted key often brings white space along. Anything else odd would corrupt a header."""
    if not _KEY.fullmatch(key := key.strip()):
        raise SidecarError(
            "invalid_params",
            f"{source} is empty, or contains a space or an invalid character.",
            "Copy it again, with nothing around it.",
        )
    return key


def check_basic_auth(secret: str, source: str = "The login") -> str:
    if ":" not in (secret := secret.strip("\r\n")) or not secret.isprintable():
        raise SidecarError(
            "invalid_params",
            f"{source} is not of the form user:password.",
            "Enter it in that form, on one line.",
        )
    return secret
