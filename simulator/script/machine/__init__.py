"""Routines of whole-number steps, and their LLVM text."""
