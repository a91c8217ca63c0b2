"""Compiles a script to LLVM text: parse, lower to IR while types are inferred, lay out frames, emit."""
