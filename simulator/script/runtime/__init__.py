"""The code that every script calls in play. It is written in the Python that a script may use."""
