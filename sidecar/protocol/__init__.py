"""The wire contract. These structs are also the stored form of settings and messages."""
