"""`--help` as other programs print it: nothing after a flag, and a word in capitals after an option."""

from typing import Any

from typer.core import TyperGroup, TyperOption


class PlainHelp(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _labelled(super().get_params(ctx))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if command := super().get_command(ctx, cmd_name):
            _labelled(command.get_params(ctx))
        return command


def _labelled(parameters: list[Any]) -> list[Any]:
    """Typer shows an option's Python type, such as `<bool>`, unless it has a metavar."""
    for option in parameters:
        if isinstance(option, TyperOption) and option.metavar is None:
            option.metavar = "" if option.is_flag else option.opts[0].lstrip("-").upper()
    return parameters
