"""Checking an answer against the sources that its model was given. Start at `check.check_answer`."""
