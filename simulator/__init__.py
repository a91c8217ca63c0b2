"""The game contract, declared rules, random streams and the compiled engine."""

__version__ = "1.5.0"
