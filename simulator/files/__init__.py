"""Users' files and names, typed values, and writing to disk. Nothing here compiles."""
