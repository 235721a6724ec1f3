"""Documents and passages: reading each format, splitting and ranking. Shared by fetch and the folder."""
