"""What frames a report: verdicts, the scorecard, causes, guesses, commands for mends, and its method."""
