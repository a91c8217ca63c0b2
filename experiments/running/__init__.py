"""Playing jobs in parallel, here or on a cluster, and saving their progress."""
