"""What the commands do: seeing a run through, replays, checks, listings and starters."""
