"""What the owner asks for again and again, in whatever words."""
