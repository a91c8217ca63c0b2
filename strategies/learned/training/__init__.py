"""How a network is trained: actor-critic steps, the games that they learn from, and the league around them."""
