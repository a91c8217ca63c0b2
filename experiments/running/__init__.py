"""Playing jobs in parallel, here or on a cluster, and checkpointing their progress."""
