"""Who sits with whom, and in which role."""
