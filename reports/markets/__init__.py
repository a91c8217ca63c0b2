"""Cards that players gain: their prices, and the pairs that work together."""
