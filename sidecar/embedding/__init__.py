"""Ranking by meaning: a small embedding model, and the processes that run it."""
