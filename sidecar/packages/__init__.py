"""The documentation of the packages that a project has installed. Nothing of theirs is ever run."""
