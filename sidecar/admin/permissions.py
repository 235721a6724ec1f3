"""Listing and changing grants, and trusting workspaces."""

import os
import sqlite3
from collections.abc import Sequence

from msgspec.structs import replace

from sidecar.config.editor import editing
from sidecar.config.files import ConfigFiles
from sidecar.config.problem import blaming_request
from sidecar.config.values import check_origin, check_path
from sidecar.permissions.grants import GRANTS_TOPIC, all_grants, forget_grant, put_grant
from sidecar.permissions.policy import Policy, RuleSet, describe_rules, rule_sets
from sidecar.protocol.caller import Workspace
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.permissions import EVERY_SITE, Grant, PermissionList, SetPermissionParams, TrustParams
from sidecar.sessions.store import ERASED_TOPIC, ChangesInFlight
from sidecar.storage.database import Database

_EVERY_GRANT = (GRANTS_TOPIC, ERASED_TOPIC)


class PermissionSettings:
    def __init__(self, files: ConfigFiles, database: Database, changes: ChangesInFlight) -> None:
        self._files = files
        self._database = database
        self._changes = changes

    async def list(self, workspace: Workspace) -> PermissionList:
        rules = describe_rules(self._rule_sets(workspace))
        return PermissionList(grants=await self._database.read(all_grants, about=_EVERY_GRANT), rules=rules)

    async def set(self, params: SetPermissionParams, workspace: Workspace) -> PermissionList:
        with blaming_request():
            is_everywhere = (params.action, params.origin) == ("web.read", EVERY_SITE)
            origin = EVERY_SITE if is_everywhere else check_origin("origin", params.origin)
        applying = self._rule_sets(workspace)
        rules = describe_rules(applying)
        refusal = Policy(params.action, applying, []).refusal(origin)
        if params.state == "granted" and refusal and refusal.reason == "forbidden_by_org":
            raise refusal

        def change(db: sqlite3.Connection) -> PermissionList:
            if params.state == "ask":
                forget_grant(db, params.action, origin, params.session_id)
            else:
                put_grant(
                    db,
                    Grant(
                        action=params.action, origin=origin, state=params.state, session_id=params.session_id
                    ),
                )
            return PermissionList(grants=all_grants(db), rules=rules)

        with self._changes.writing(replace(params, origin=origin)):
            return await self._database.write(change, about=_EVERY_GRANT)

    async def trust(self, params: TrustParams, workspace: Workspace) -> PermissionList:
        with blaming_request():
            folder = os.path.realpath(check_path("path", params.path, None))
        if params.trusted and not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir can raise)
            raise SidecarError("not_found", f"{folder} is not a folder.", "Name a workspace's root folder.")
        async with editing(self._files) as edit:
            user = edit.before.user
            written = dict(zip(user.file.policy.trusted, map(os.path.realpath, user.trusted), strict=True))
            if params.trusted != (folder in written.values()):
                others = [entry for entry, real_path in written.items() if real_path != folder]
                edit.update("policy", values={"trusted": [*others, folder] if params.trusted else others})
                await edit.commit()
        return await self.list(workspace)

    def _rule_sets(self, workspace: Workspace) -> Sequence[RuleSet]:
        return rule_sets(self._files.load(), self._files.projects(workspace.roots), workspace)
