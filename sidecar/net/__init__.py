"""HTTP, with the guards that every request to a remote host needs."""
