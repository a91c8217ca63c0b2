"""Charts and scorecards as HTML that fits any width and needs no script, and charts as PNG files."""
