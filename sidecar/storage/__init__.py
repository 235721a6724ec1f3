"""What is kept on disk: the database, and files that are replaced whole."""
