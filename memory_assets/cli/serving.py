"""serve and up."""

import typer

commands = typer.Typer()
