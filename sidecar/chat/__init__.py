"""A turn: mode, routing, prompt budget, citations and receipt."""
