"""Plays a script outside the engine, or beside it: to debug it, and to test it."""
