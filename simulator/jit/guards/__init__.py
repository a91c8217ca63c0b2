"""What is added to users' code as it is compiled, so that a slip stops the run at its line."""
