"""One module per section of the report. Each reads the tables by rules that know no particular game."""
