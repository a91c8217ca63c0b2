"""What opens a report: verdicts, the scorecard, what rests on a guess, how to test a mend, and what terms mean."""
