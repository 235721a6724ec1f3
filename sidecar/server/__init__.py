"""Listeners, connections and thin handlers. The only user of pygls."""
