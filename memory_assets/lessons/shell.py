"""A command line as the simple commands that it runs, read with tree-sitter's grammar of bash.

The grammar recovers from errors, so it also reads zsh, most of PowerShell, and a line that was cut short.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

LONGEST_LINE = 2_000
MOST_WORDS = 40

_JOINTS = {"&&", "||", "|", "|&", ";", "&"}
_NOT_RUN_HERE = {"command_substitution", "process_substitution", "function_definition", "heredoc_body", "string"}
_NO_WORDS = {"file_redirect", "herestring_redirect", "heredoc_redirect", "comment"}
_CHANGES_FOLDER = {"cd", "pushd", "chdir", "set-location"}
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_DRIVE = re.compile(r"^([A-Za-z]):(?=/|$)")


class Step(NamedTuple):
    """One simple command."""

    words: tuple[str, ...]
    """As they were typed, quotes and leading assignments included. Redirections are not among them."""
    text: str
    """Verbatim in the line."""
    folder: str
    """Where the `cd`s before it lead: absolute, or relative to where the line began."""
    before: str
    after: str
    """The operators on either side. A line break counts as one, and the ends of the line are empty."""


def parse(line: str) -> list[Step]:
    """The steps in their order. What a string, a heredoc or a substitution holds is data and gives none."""
    source = line[:LONGEST_LINE].encode(errors="replace")
    steps: list[Step] = []
    folders = ["."]
    joint, end = "", 0
    for part in _parts(Parser(_bash()).parse(source).root_node):
        if part == "(":
            folders.append(folders[-1])
        elif part == ")":
            folders.pop()
        elif isinstance(part, str):
            joint = part
        else:
            if steps:
                joint = joint or ("\n" if b"\n" in source[end : part[0].start_byte] else ";")
                steps[-1] = steps[-1]._replace(after=joint)
            words = tuple(source[node.start_byte : node.end_byte].decode(errors="ignore") for node in part)
            end = part[-1].end_byte
            text = source[part[0].start_byte : end].decode(errors="ignore")
            steps.append(Step(words, text, folders[-1], joint if steps else "", ""))
            if words[0].lower() in _CHANGES_FOLDER:
                folders[-1] = locate(folders[-1], bare(words[-1]) if words[1:] else "~")
            joint = ""
    if steps and joint == "&":
        steps[-1] = steps[-1]._replace(after=joint)
    return steps


def bare(word: str) -> str:
    return word.strip("'\"")


def is_assignment(word: str) -> bool:
    return bool(_ASSIGNMENT.match(word))


def locate(folder: str, path: str) -> str:
    """Where a path leads from a folder. Windows paths come out as Git Bash spells them."""
    path = _DRIVE.sub(lambda drive: f"/{drive[1].lower()}", path.replace("\\ ", " ").replace("\\", "/"))
    if path == "-" or path.startswith("$"):
        return "/$"
    return posixpath.normpath(path if path.startswith("~") else posixpath.join(folder, path))


@cache
def _bash() -> Language:
    return Language(tree_sitter_bash.language())


def _parts(root: Node) -> Iterator[str | list[Node]]:
    """Operators, the brackets of subshells, and the words of each command, from left to right."""
    pending: list[Node | str] = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node
        elif node.type in _JOINTS:
            yield node.type
        elif node.type in ("command", "declaration_command"):
            yield from filter(None, [_words(node.children)])
        elif node.type == "command_name":
            # The parser gave up on this command, as it does in a string that never ends. The rest is that string.
            yield _words([node, *_loose_words(node)]) or ";"
            return
        elif node.type in ('"', "$("):
            return
        elif node.type == "subshell":
            pending += [")", *reversed(node.children), "("]
        elif node.type not in _NOT_RUN_HERE:
            pending += reversed(node.children)


def _words(nodes: list[Node]) -> list[Node]:
    return [node for node in nodes if node.type not in _NO_WORDS and node.end_byte > node.start_byte][:MOST_WORDS]


def _loose_words(name: Node) -> Iterator[Node]:
    node = name.next_sibling
    while node and node.type in ("word", "number", "string", "raw_string", "concatenation"):
        yield node
        node = node.next_sibling
