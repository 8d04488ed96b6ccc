"""A record of activity under `journal/`, by day and week. It is not reviewed, so it goes to no agent as memory."""
