"""What a game declares and what it is given: rules, records, cards, streams, and a checked setup."""
