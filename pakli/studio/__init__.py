"""`pakli studio`: a local page on which each change of a game is answered at once."""
