"""Card sheets: from cells to the cards of a game."""
