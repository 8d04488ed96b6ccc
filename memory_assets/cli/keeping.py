"""purge, backup, restore, export, import and doctor."""

import typer

commands = typer.Typer()
