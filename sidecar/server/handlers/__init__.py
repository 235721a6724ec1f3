"""One thin function for each method. Every module here is imported, which registers its handlers."""

import importlib
import pkgutil

from sidecar.server.context import HANDLERS

__all__ = ["HANDLERS"]

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
