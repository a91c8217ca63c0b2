"""What a run does without being asked for a study."""
