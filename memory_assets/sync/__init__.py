"""What is out of date, and running it."""
