"""The small language of a sheet's effect cells: its syntax tree, its parser, and its words."""
