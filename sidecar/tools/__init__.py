"""The tools that a model is offered: registry, resolver and executor."""
