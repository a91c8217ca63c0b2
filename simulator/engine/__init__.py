"""Choosing and making moves, seating, scoring, tallies and narration, for any game."""
