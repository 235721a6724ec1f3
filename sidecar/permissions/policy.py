"""Deciding whether an action may reach an origin, as pure functions."""

import shlex
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from sidecar.config.schema import Rule
from sidecar.net.addresses import host_of
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.permissions import Action, Decision, Grant, RuleFile

Standing = Literal["allowed", "ask", "ask_each_time"]

_STRICTNESS: dict[Decision, int] = {"allow": 0, "ask": 1, "deny": 2}
_VERBS: dict[Action, str] = {"web.search": "Searching", "net.fetch": "Reading pages"}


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
        act = _VERBS[self.action] + (f" at {origin}" if origin else "")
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
        if any(grant.origin == origin and grant.state == "denied" for grant in self.grants):
            fix = f"To be asked again, run {self._command('reset', origin or '')}."
            return SidecarError("not_permitted", f"{act} was denied by the user.", fix)
        return None

    def standing(self, origin: str) -> Standing:
        """For an origin that is not refused."""
        if self._saying("ask", origin):
            return "ask_each_time"
        if self._saying("allow", origin) or any(grant.origin == origin for grant in self.grants):
            return "allowed"
        return "ask"

    def obstacle(self, origin: str | None, agreed_once: Collection[str]) -> SidecarError | None:
        """Why a call that has had its consent may no longer reach `origin`."""
        if refusal := self.refusal(origin):
            return refusal
        if origin is None or origin in agreed_once or self.standing(origin) == "allowed":
            return None
        message = f"{_VERBS[self.action]} at {origin} is no longer allowed without asking."
        return SidecarError("not_permitted", message, "Try again, and you will be asked.")

    def how_to_allow(self, origins: Sequence[str]) -> str:
        for origin in origins:
            if asking := self._saying("ask", origin):
                return f"A rule in {asking[0].path} asks each time: use a client that can ask, or change it."
        return f"Run {self._command('allow', *origins)}."

    def _command(self, verb: str, *origins: str) -> str:
        return f"`sidecar permissions {verb} {self.action} {shlex.join(origins)}`"

    def _saying(self, decision: Decision, origin: str | None) -> list[RuleSet]:
        host = host_of(origin) if origin else None
        return [rule_set for rule_set in self.rule_sets if rule_set.verdict(self.action, host) == decision]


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
