"""What the HTTP server takes. Any program on the machine can connect, with or without a token."""

MAX_CONNECTIONS = 256
MAX_CALLS = 64
MAX_BODY_BYTES = 2 * 2**20
MAX_BODY_BYTES_IN_ALL = 16 * 2**20
MAX_HEADERS = 64
MAX_HEADER_BYTES = 8190
# For a query of the longest length, in a script that takes nine bytes a character in a URL.
MAX_REQUEST_LINE_BYTES = 20_000
# To send a request's headers, to send its body, to show a token on the WebSocket, or to read more of a reply.
PATIENCE_SECONDS = 10
