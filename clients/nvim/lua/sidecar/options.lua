return { cmd = { "sidecar", "connect" } }
