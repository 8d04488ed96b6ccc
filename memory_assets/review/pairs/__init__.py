"""How two close statements stand to each other: they say the same, one updates the other, or they differ."""
