"""Each chat's settings and messages."""
