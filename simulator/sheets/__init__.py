"""Spreadsheets as people keep them: their cells, and which rows and columns are meant."""
