"""Players that teach themselves: what they see, their network, and how they learn."""
