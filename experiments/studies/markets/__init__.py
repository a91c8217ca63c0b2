"""Cards that players choose to gain: what each is worth at its price, a fairer price, and pairs."""
