"""One game at a time, with all that happens in it: for replays, and for people who play."""
