"""The MCP bridge: a client of the daemon that offers its tools to any MCP host."""
