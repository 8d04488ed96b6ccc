"""timeline and checkpoints."""

import typer

commands = typer.Typer()
