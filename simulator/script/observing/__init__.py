"""A script's position as a learner observes it: typed, and read straight from the state."""
