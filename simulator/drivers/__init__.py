"""Ways to run the engine: whole games, batches by steps, paired futures, and the invariant suite."""
