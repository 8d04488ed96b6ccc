"""What runs inside an agent's hooks: at a session's start, at every prompt and after every shell command.

It reads files that a publish has prepared, and imports only the standard library: no database and no model.
"""
