"""Rules, grants and the question."""
