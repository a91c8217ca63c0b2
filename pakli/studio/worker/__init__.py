"""The process that runs users' code and plays the games, so that the page outlives whatever they do."""
