"""The command line, a client of the protocol like any other."""
