"""What studies read from the states of a script's games, in batches."""
