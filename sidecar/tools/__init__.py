"""The tools that a model is offered: what each would send, and how it runs."""
