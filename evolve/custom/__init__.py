"""A user's own stages as a Problem: a network of neurons, or a row of parts of any kind."""
