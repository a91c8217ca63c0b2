"""From tallies to figures: intervals, metrics, comparisons and card values."""
