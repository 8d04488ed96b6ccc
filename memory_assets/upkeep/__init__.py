"""Looking after a home as a whole: purge, backup, exchange with another home, and diagnosis."""
