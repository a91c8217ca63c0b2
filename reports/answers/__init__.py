"""What frames a report: verdicts, the scorecard, guesses, commands for mends, its terms and its method."""
