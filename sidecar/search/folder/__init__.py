"""The offline provider: a folder of documents, searched through an SQLite FTS5 index that follows it."""
