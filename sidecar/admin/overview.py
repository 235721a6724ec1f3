"""What a settings screen needs to know, and what is amiss in the files."""

import msgspec

from sidecar.config.files import ConfigFiles
from sidecar.config.keys import Keys
from sidecar.config.snapshot import Config
from sidecar.permissions.policy import project_warnings
from sidecar.protocol.base import Notice
from sidecar.protocol.caller import Workspace
from sidecar.protocol.docs import DocsSettings
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.providers import ConfigInfo, DraftField, ModeInfo, VendorInfo
from sidecar.protocol.search import Kind
from sidecar.protocol.sessions import MODE_LABELS
from sidecar.providers import VENDORS

_NEEDS: dict[Kind, list[DraftField]] = {"self_hosted": ["baseUrl"], "api": ["key"], "scrape": []}
_VENDORS = [
    *(
        VendorInfo(
            kind=vendor.kind,
            vendor=vendor.name,
            label=vendor.label,
            needs=_NEEDS[vendor.kind],
            help_url=vendor.help_url,
        )
        for vendor in VENDORS
    ),
    VendorInfo(kind="folder", label="Folder", needs=["path"]),
]


def config_info(files: ConfigFiles, keys: Keys, workspace: Workspace) -> ConfigInfo:
    """It answers even when a file is broken, since that is when a screen most needs to say so."""
    config = None
    warnings = keys.warnings()
    try:
        config = files.load()
        warnings += map(_notice, _exclusions(config))
        warnings += project_warnings(config, files.projects(workspace.roots), workspace)
    except SidecarError as error:
        warnings.append(_notice(error))
    organisations = config.organisations if config else ()
    docs = config and config.user.file.docs
    return ConfigInfo(
        path=str(files.user_path),
        vendors=[
            vendor
            for vendor in _VENDORS
            if all(org.kinds is None or vendor.kind in org.kinds for org in organisations)
        ],
        profiles=list(config.user.file.profiles) if config else [],
        agents=list(config.user.file.agents) if config else [],
        modes=[ModeInfo(id=mode, label=label) for mode, label in MODE_LABELS.items()],
        pinned=list(msgspec.to_builtins(config.pins)) if config else [],
        read=config.user.file.defaults.read if config else None,
        docs=DocsSettings(packages=docs.packages, folders=docs.folders) if docs else None,
        keys_revision=keys.revision(config) if config else None,
        warnings=warnings,
    )


def _exclusions(config: Config) -> list[SidecarError]:
    """The user's choices that the organisation does not allow."""
    user = config.user
    refusals = [
        *map(config.provider_refusal, user.providers.values()),
        *map(config.model_refusal, user.models.values()),
        config.network_refusal(),
        config.settings_refusal(user.file.defaults),
    ]
    return [refusal for refusal in refusals if refusal]


def _notice(error: SidecarError) -> Notice:
    return error.as_notice()
