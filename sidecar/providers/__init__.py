"""The web providers. Each builds a request and reads a reply; none does any I/O."""

from sidecar.providers import brave, duckduckgo, exa, jina, kagi, searxng, tavily
from sidecar.providers.base import Vendor

VENDORS: tuple[Vendor, ...] = (
    searxng.VENDOR,
    brave.VENDOR,
    tavily.VENDOR,
    kagi.VENDOR,
    exa.VENDOR,
    jina.VENDOR,
    duckduckgo.VENDOR,
)
