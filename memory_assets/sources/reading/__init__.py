"""What the formats share: each way that a file can be saved is understood here, once."""
