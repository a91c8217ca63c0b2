"""The sections on how games come out: for seats, sides, roles and strategies, or for a table against the game."""
