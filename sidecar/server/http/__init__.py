"""The loopback HTTP server: the web page, the WebSocket, and the APIs that other programs speak."""
