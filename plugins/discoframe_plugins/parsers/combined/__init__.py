"""A parser together with the user's own miners and models of pairs."""
