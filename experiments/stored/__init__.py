"""The run folder, its manifest and its tables. Nothing here loads compiled code."""
