"""Games that are written from top to bottom in plain Python, and become a `Game` like any other."""
