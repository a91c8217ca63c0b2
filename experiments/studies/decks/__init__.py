"""Roles and decks against each other, the cards that carry a deck, and the strongest deck that players may find."""
