"""What may be searched for of a user's code and errors, and what must stay here. Pure functions."""
