"""The built-in games. Each folder has a `GAME`, and imports nothing of Pakli but `simulator.kit`."""
