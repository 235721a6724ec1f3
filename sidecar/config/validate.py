"""The one validator. Every save passes through it too, so nothing is written that could not be read."""

import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sidecar.config.model import check_models, written_models
from sidecar.config.problem import Problem
from sidecar.config.provider import Provider, check_provider, check_search_url
from sidecar.config.schema import NetworkTable, OrgFile, ProjectFile, Rule, UserFile
from sidecar.config.shape import convert, suggest
from sidecar.config.snapshot import Network, Organisation, Project, UserConfig
from sidecar.config.values import (
    check_contact,
    check_host_pattern,
    check_name,
    check_origin,
    check_path,
    check_ranges,
)
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.tools import TOOL_NAMES


@lru_cache(maxsize=4)
def parse_user_file(path: Path, content: bytes) -> UserConfig:
    with _blaming(path):
        return check_user_file(path, parse_toml(path, content))


@lru_cache(maxsize=4)
def parse_org_file(path: Path, content: bytes) -> Organisation:
    with _blaming(path):
        file = convert(parse_toml(path, content), OrgFile)
        base_url, origins = file.search.base_url, file.model.origins
        # Either key could lead a page past the sandbox, so pinning it forbids both by default.
        network, by_default = file.network, not file.policy.sandbox
        ranges = by_default if network.public_ranges is None else network.public_ranges
        return Organisation(
            path=path,
            kinds=file.search.kinds,
            base_url=None if base_url is None else check_search_url("search.base_url", base_url),
            require_https=file.search.require_https,
            model_origins=origins and tuple(check_origin("model.origins", origin) for origin in origins),
            allows_proxy=by_default if network.pages_through_proxy is None else network.pages_through_proxy,
            public_ranges=None if ranges is True else check_ranges("network.public_ranges", ranges or ()),
            sandbox=file.policy.sandbox,
            rules=_check_rules(file.policy.rules),
        )


@lru_cache(maxsize=32)
def parse_project_file(path: Path, content: bytes) -> Project:
    with _blaming(path):
        table = parse_toml(path, content)
        file = convert({"policy": table.pop("policy", {})}, ProjectFile)
        return Project(path=path, rules=_check_rules(file.policy.rules), unread=tuple(table))


def parse_toml(path: Path, content: bytes) -> dict[str, Any]:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SidecarError("invalid_config", f"{path} is not UTF-8 text.", "Save it as UTF-8.") from None
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise SidecarError(
            "invalid_config",
            f"{path} is not valid TOML: {error}.{_odd_character(text, str(error))}",
            'Correct that line. Text goes in straight quotes, like name = "value"; '
            "a path with backslashes goes in single ones.",
        ) from None


def _odd_character(text: str, error: str) -> str:
    """Text copied from a web page has no-break spaces and curly quotes, which look like the plain ones."""
    if not (place := re.search(r"line (\d+), column (\d+)", error)):
        return ""
    character = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
    if character.isascii():
        return ""
    return f" The character there is U+{ord(character):04X} {unicodedata.name(character, '')}".rstrip() + "."


def check_user_file(path: Path, table: dict[str, Any]) -> UserConfig:
    file = convert(table, UserFile)
    providers: dict[str, Provider] = {}
    for name, entry in file.providers.items():
        check_name(f"providers.{name}", name)
        try:
            providers[name] = check_provider(name, entry, path.parent)
        except Problem as problem:
            raise problem.under(f"providers.{name}") from None
    _check_references(file)
    return UserConfig(
        path=path,
        file=file,
        providers=providers,
        models=check_models(file, path.parent),
        network=_check_network(file.network),
        embedder=None
        if file.embedder.path is None
        else check_path("embedder.path", file.embedder.path, path.parent),
        checker=None if file.check.path is None else check_path("check.path", file.check.path, path.parent),
        rules=_check_rules(file.policy.rules),
        trusted=tuple(check_path("policy.trusted", folder, path.parent) for folder in file.policy.trusted),
    )


def _check_network(table: NetworkTable) -> Network:
    return Network(
        pages_through_proxy=table.pages_through_proxy,
        public_ranges=check_ranges("network.public_ranges", table.public_ranges),
        contact=check_contact("network.contact", table.contact) if table.contact else None,
    )


def _check_references(file: UserFile) -> None:
    _check_known("search.default", [file.search.default], file.providers, "provider")
    _check_known("search.order", file.search.order, file.providers, "provider")
    _check_known("search.left_out", file.search.left_out, file.providers, "provider")
    if len(set(file.search.order)) < len(file.search.order):
        raise Problem("search.order", "names a provider twice", "Name each once.")
    _check_known("defaults.provider", [file.defaults.provider], file.providers, "provider")
    _check_known("defaults.model", [file.defaults.model], written_models(file), "model")
    _check_known("defaults.profile", [file.defaults.profile], file.profiles, "profile")
    _check_known("defaults.agent", [file.defaults.agent], file.agents, "agent")
    folders = [name for name, table in file.providers.items() if table.kind == "folder"]
    _check_known("docs.folders", file.docs.folders, folders, "folder provider")
    _check_known("tools.deferred", file.tools.deferred, TOOL_NAMES, "tool")
    for name, tools in file.profiles.items():
        _check_known(f"profiles.{name}", tools, TOOL_NAMES, "tool")
    for name, agent in file.agents.items():
        _check_known(f"agents.{name}.tools", agent.tools, TOOL_NAMES, "tool")
        _check_known(f"agents.{name}.exclude", agent.exclude, TOOL_NAMES, "tool")
        if agent.tools and agent.mode == "automatic":
            raise Problem(
                f"agents.{name}.tools",
                'has no effect in mode "automatic"',
                'Set mode = "selected", or remove it.',
            )


def _check_known(key: str, names: Collection[str | None], known: Collection[str], noun: str) -> None:
    for name in names:
        if name is not None and name not in known:
            raise Problem(key, f'names "{name}", and there is no such {noun}', suggest(name, known))


def _check_rules(rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    return tuple(
        rule
        if rule.host is None
        else replace(rule, host=check_host_pattern(f"policy.rules[{index}].host", rule.host))
        for index, rule in enumerate(rules)
    )


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        raise problem.in_file(path) from None
