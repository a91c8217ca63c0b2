"""One module per study. Each plays what it needs through the runner, and returns tables."""
