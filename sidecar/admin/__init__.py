"""Saving, removing and testing providers, keys and models."""
