"""The rules that apply to a workspace, and whether they and the grants let an action reach an origin."""

import os
import shlex
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from sidecar.config.schema import Rule
from sidecar.config.snapshot import Config, Project
from sidecar.net.addresses import host_of
from sidecar.protocol.base import Notice
from sidecar.protocol.caller import Workspace
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.permissions import EVERY_SITE, Action, Decision, Grant, RuleFile, RuleInfo
from sidecar.protocol.remedies import Remedy
from sidecar.text import clean_line

Standing = Literal["allowed", "ask", "ask_each_time"]

_STRICTNESS: dict[Decision, int] = {"allow": 0, "ask": 1, "deny": 2}
_VERBS: dict[Action, str] = {
    "web.search": "Searching",
    "net.fetch": "Reading pages",
    "web.read": "Reading search results",
}
# Whose denials and `ask` rules hold for each action. Reading a search result is still fetching a page.
_BOUND_BY: dict[Action, tuple[Action, ...]] = {
    "web.search": ("web.search",),
    "net.fetch": ("net.fetch",),
    "web.read": ("web.read", "net.fetch"),
}


class RuleSet(Struct, frozen=True, kw_only=True):
    """The rules of one file."""

    file: RuleFile
    path: Path
    rules: tuple[Rule, ...]
    trusted: bool = True

    def ignores(self, rule: Rule) -> bool:
        return rule.decision == "allow" and not self.trusted

    def verdict(self, action: Action, host: str | None) -> Decision | None:
        """The rule with the most specific host, a tie going to the stricter."""
        matching = [
            rule
            for rule in self.rules
            if rule.action == action and _covers(rule.host, host) and not self.ignores(rule)
        ]
        if not matching:
            return None
        best = max(matching, key=lambda rule: (_specificity(rule.host), _STRICTNESS[rule.decision]))
        return None if self.file == "org" and best.decision == "allow" else best.decision


class Policy(Struct, frozen=True):
    """The rules and grants that bear on one action of one caller. A folder's origin is None."""

    action: Action
    rule_sets: Sequence[RuleSet]
    grants: Sequence[Grant]

    def refusal(self, origin: str | None) -> SidecarError | None:
        act = _VERBS[self.action] + (f" at {origin}" if origin and origin != EVERY_SITE else "")
        if denying := self._saying("deny", origin):
            path = denying[0].path
            if denying[0].file == "org":
                return SidecarError(
                    "forbidden_by_org",
                    f"{act} is denied by your organisation.",
                    f"Ask whoever manages {path}.",
                )
            return SidecarError(
                "not_permitted", f"{act} is denied by a rule.", f"Change that rule in {path}."
            )
        for grant in self.grants_at(origin):
            if grant.state == "denied":
                fix = f"To be asked again, run {_command('reset', grant.action, [grant.origin])}."
                remedy = Remedy("reset_permission", grant.action)
                return SidecarError("not_permitted", f"{act} was denied earlier.", fix, remedy=remedy)
        return None

    def standing(self, origin: str) -> Standing:
        """For an origin that is not refused."""
        if self._saying("ask", origin):
            return "ask_each_time"
        if self._saying("allow", origin) or any(
            grant.action == self.action for grant in self.grants_at(origin)
        ):
            return "allowed"
        return "ask"

    def grants_at(self, origin: str | None) -> list[Grant]:
        return [
            grant
            for grant in self.grants
            if origin and grant.origin in (origin, EVERY_SITE) and grant.action in _BOUND_BY[self.action]
        ]

    def scope_of(self, origins: Sequence[str]) -> Sequence[str]:
        """What a lasting answer about `origins` is stored for. One answer about reading covers all sites."""
        return [EVERY_SITE] if self.action == "web.read" else origins

    def obstacle(self, origin: str | None, agreed_once: Collection[str]) -> SidecarError | None:
        """Why a call that was already allowed may no longer reach `origin`."""
        if refusal := self.refusal(origin):
            return refusal
        if origin is None or origin in agreed_once or self.standing(origin) == "allowed":
            return None
        message = f"{_VERBS[self.action]} at {origin} is no longer allowed without asking."
        return SidecarError("not_permitted", message, "Try again, and you will be asked.")

    def not_granted(self, message: str, origins: Sequence[str]) -> SidecarError:
        """A refusal for want of an answer, with the way to allow `origins`."""
        for origin in origins:
            if asking := self._saying("ask", origin):
                fix = f"A rule in {asking[0].path} asks every time. Change it, or use a client that can ask."
                return SidecarError("not_permitted", message, fix)
        fix = f"Run {_command('allow', self.action, self.scope_of(origins))}."
        return SidecarError("not_permitted", message, fix, remedy=Remedy("grant_permission", self.action))

    def _saying(self, decision: Decision, origin: str | None) -> list[RuleSet]:
        host = host_of(origin) if origin and origin != EVERY_SITE else None
        actions = (self.action,) if decision == "allow" else _BOUND_BY[self.action]
        return [
            rule_set
            for rule_set in self.rule_sets
            if any(rule_set.verdict(action, host) == decision for action in actions)
        ]


def _command(verb: str, action: Action, origins: Sequence[str]) -> str:
    named = [origin for origin in origins if origin != EVERY_SITE]
    return f"`{shlex.join(['sidecar', 'permissions', verb, action, *named])}`"


def _covers(pattern: str | None, host: str | None) -> bool:
    if pattern is None or pattern == "*":
        return True
    if host is None:
        return False
    return host.endswith(pattern[1:]) if pattern.startswith("*.") else host == pattern


def _specificity(pattern: str | None) -> tuple[bool, int]:
    if pattern is None or pattern == "*":
        return False, 0
    return not pattern.startswith("*."), len(pattern)


def rule_sets(config: Config, projects: Iterable[Project], workspace: Workspace) -> list[RuleSet]:
    return [
        *(RuleSet(file="org", path=org.path, rules=org.rules) for org in config.organisations),
        RuleSet(file="user", path=config.user.path, rules=config.user.rules),
        *(_project_rules(project, config, workspace) for project in projects),
    ]


def describe_rules(rule_sets: Iterable[RuleSet]) -> list[RuleInfo]:
    return [
        RuleInfo(
            action=rule.action,
            host=rule.host,
            decision=rule.decision,
            file=rule_set.file,
            ignored=rule_set.ignores(rule) or None,
        )
        for rule_set in rule_sets
        for rule in rule_set.rules
    ]


def project_warnings(config: Config, projects: Iterable[Project], workspace: Workspace) -> Iterator[Notice]:
    for project in projects:
        root = str(project.path.parent)
        if unread := clean_line(", ".join(project.unread), 200):
            yield Notice(
                code="project_table_ignored",
                message=f"{project.path} can contain only rules. Ignored: {unread}.",
                fix=f"Settings of your own belong in {config.user.path}.",
            )
        rules = _project_rules(project, config, workspace)
        if any(map(rules.ignores, project.rules)):
            yield Notice(
                code="untrusted_workspace",
                message=f"The `allow` rules in {project.path} are ignored: that workspace is not trusted.",
                fix=f"If you trust it, run `sidecar trust {shlex.quote(root)}`.",
            )


def _project_rules(project: Project, config: Config, workspace: Workspace) -> RuleSet:
    trusted = workspace.trusted or os.path.realpath(project.path.parent) in map(
        os.path.realpath, config.user.trusted
    )
    return RuleSet(file="project", path=project.path, rules=project.rules, trusted=trusted)
