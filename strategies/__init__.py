"""Players: random, search, strategy files and Python plug-ins."""
