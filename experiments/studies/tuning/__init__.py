"""The tuning study: what may change, the goals, and the search between them."""
