"""Running a search: who is asked, when, and how their answers are merged."""
