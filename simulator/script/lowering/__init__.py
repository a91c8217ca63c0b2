"""Turns the syntax of a script into routines."""
