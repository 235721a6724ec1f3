"""Web search for a model, as a language-server-style daemon."""

__version__ = "0.2.0"
