"""Strategy files: reading them, their expressions, and the code that they become."""
