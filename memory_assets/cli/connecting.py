"""connect, disconnect and mcp."""

import typer

commands = typer.Typer()
