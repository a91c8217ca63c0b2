"""Plain tables and a manifest in; findings, charts, the HTML page and the terminal summary out."""
