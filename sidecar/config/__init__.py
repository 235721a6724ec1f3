"""The three files, the keys, and the one validator."""
