"""Where each agent looks for rules, MCP servers and hooks."""

import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path

from memory_assets.config import Home
from memory_assets.errors import InvalidInputError
from memory_assets.models import USER_SCOPE
from memory_assets.publish.agents import hook
from memory_assets.publish.agents.edits import Edit, JsonEntry, MarkedBlock, RuleFile, TomlServer

_CLAUDE_RULES = "rules/memory-assets.md"


def edits_for(agent: str, home: Home, project: Path | None) -> list[Edit]:
    """What connecting changes: the owner's own set-up, or else one rule file in a project."""
    if agent not in _AGENTS:
        raise InvalidInputError(f"There is no agent {agent!r}.", f"Use one of: {', '.join(_AGENTS)}.")
    return _AGENTS[agent](home, project)


def own_scopes(agent: str) -> list[str]:
    """The scopes in an agent's rule file outside any project. Claude Code gets its own scope from the hook."""
    return [USER_SCOPE] if agent == "claude-code" else [USER_SCOPE, f"agent:{agent}"]


def _claude_code(home: Home, project: Path | None) -> list[Edit]:
    if project:
        return [RuleFile(path=project / ".claude" / _CLAUDE_RULES)]
    folder = _folder("CLAUDE_CONFIG_DIR", "~/.claude")
    state = _folder("CLAUDE_CONFIG_DIR", "~") / ".claude.json"
    return [
        RuleFile(path=folder / _CLAUDE_RULES),
        JsonEntry(kind="MCP entry", path=state, keys=("mcpServers",), value=_server(home, "claude-code")),
        _hook(folder / "settings.json", "SessionStart", "start", home),
        _hook(folder / "settings.json", "SessionEnd", "end", home),
    ]


def _codex(home: Home, project: Path | None) -> list[Edit]:
    if project:
        return [MarkedBlock(path=project / "AGENTS.md")]
    folder = _folder("CODEX_HOME", "~/.codex")
    return [
        MarkedBlock(path=folder / "AGENTS.md"),
        TomlServer(path=folder / "config.toml", value=_server(home, "codex")),
    ]


def _cursor(home: Home, project: Path | None) -> list[Edit]:
    folder = (project or Path.home()) / ".cursor"
    rules = RuleFile(path=folder / "rules/memory-assets.mdc", front_matter="---\nalwaysApply: true\n---\n")
    if project:
        return [rules]
    server = _server(home, "cursor")
    return [rules, JsonEntry(kind="MCP entry", path=folder / "mcp.json", keys=("mcpServers",), value=server)]


_AGENTS: dict[str, Callable[[Home, Path | None], list[Edit]]] = {
    "claude-code": _claude_code,
    "codex": _codex,
    "cursor": _cursor,
}


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def _server(home: Home, agent: str) -> dict[str, object]:
    # An agent may have another PATH, and starts the server inside a project, whose modules -P keeps out.
    arguments = ["-P", "-m", "memory_assets", "--home", str(home.path), "mcp", "--agent", agent]
    return {"command": sys.executable, "args": arguments}


def _hook(settings: Path, name: str, event: str, home: Home) -> JsonEntry:
    # Once the package is uninstalled, Python itself exits with 2, which Claude Code takes for a veto.
    command = shlex.join([sys.executable, "-I", "-S", hook.__file__, event, str(home.path), "claude-code"]) + " || true"
    group = {"hooks": [{"type": "command", "command": command, "timeout": 10}]}
    return JsonEntry(kind="hook", path=settings, keys=("hooks", name), value=group)
