"""Worker processes, for work that can stall or crash, since only a process can be killed."""
