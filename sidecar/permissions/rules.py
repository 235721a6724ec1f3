"""Gathering the rules that apply to one workspace, from the three files."""

import os
import shlex
from collections.abc import Iterable, Iterator

from sidecar.config.snapshot import Config, Project
from sidecar.permissions.policy import RuleSet
from sidecar.protocol.base import Notice
from sidecar.protocol.caller import Workspace
from sidecar.protocol.permissions import RuleInfo
from sidecar.text import clean_line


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
