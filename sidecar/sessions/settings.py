"""From what a session set to what it gets."""

from collections.abc import Iterable

from msgspec.structs import asdict, replace

from sidecar.config.snapshot import Config
from sidecar.protocol.sessions import SettingName, Settings, UpdateSessionParams


def overlay(*layers: Settings) -> Settings:
    """Later layers win, where they say anything."""
    return Settings(
        **{name: value for layer in layers for name, value in asdict(layer).items() if value is not None}
    )


def without(settings: Settings, names: Iterable[SettingName]) -> Settings:
    return replace(settings, **dict.fromkeys(names))


def updated(settings: Settings, change: UpdateSessionParams) -> Settings:
    return overlay(without(settings, change.unset), change.set or Settings())


def effective_settings(settings: Settings, config: Config) -> Settings:
    """`provider` stays out unless it was chosen, since it means that provider alone."""
    file = config.user.file
    built_in = Settings(tools=True, mode="chat", sandbox=True, strategy=file.search.strategy)
    return overlay(built_in, file.defaults, settings, config.pins)
