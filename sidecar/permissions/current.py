"""Reading all that decides whether something may be sent: the session, its grants and the three files."""

import sqlite3

from sidecar.config.files import ConfigFiles
from sidecar.config.snapshot import Config
from sidecar.permissions.grants import GRANTS_TOPIC, grants_for
from sidecar.permissions.policy import Policy
from sidecar.permissions.rules import rule_sets
from sidecar.protocol.caller import Workspace
from sidecar.protocol.permissions import Action, Grant
from sidecar.sessions.records import SessionRecord, read_session, session_topic
from sidecar.storage.database import Database


async def read_permissions(
    files: ConfigFiles, database: Database, workspace: Workspace, action: Action, session_id: str | None
) -> tuple[SessionRecord, Config, Policy]:
    def read(db: sqlite3.Connection) -> tuple[SessionRecord, list[Grant]]:
        session = read_session(db, session_id) if session_id else SessionRecord("")
        # The two ways of opening a page bear on each other.
        actions: tuple[Action, ...] = (action,) if action == "web.search" else ("net.fetch", "web.read")
        return session, [grant for each in actions for grant in grants_for(db, each, session_id)]

    about = session_topic(session_id or ""), GRANTS_TOPIC
    session, grants = await database.read(read, about=about)
    if (loaded := files.if_settled(workspace.roots)) is None:
        loaded = await files.settled(workspace.roots)
        # Something may have been denied during that wait.
        session, grants = await database.read(read, about=about)
    config, projects = loaded
    return session, config, Policy(action, rule_sets(config, projects, workspace), grants)
