"""The commands that the `Bash` tool ran, and what came of each."""

import re

from memory_assets.sources.claude_code.authorship import result_text
from memory_assets.sources.reading.conversation import Conversation
from memory_assets.sources.reading.fields import Object, as_name, as_text, dig
from memory_assets.sources.reading.shell_calls import ShellCall

_TOOLS = ("Bash", "PowerShell")
_EXIT = re.compile(r"(?:Error: )?Exit code:? (-?\d{1,9})\b\s*")
_INTERRUPTED = re.compile(
    r"^(?:\[Request interrupted by user|Interrupted by user|<error>Command was aborted)", re.MULTILINE
)
_NOT_RUN = re.compile(
    r"The user doesn't want to|User rejected|<tool_use_error>(?:Cancelled|Sibling tool call|InputValidationError)"
    r"|This (?:Bash )?command (?:requires approval|contains multiple operations)|Claude requested permissions"
    r"|Tool permission request failed|Permission for this (?:tool use|action) (?:was|has been) denied"
)
_BLOCKED = re.compile(
    r"Hook PreToolUse|PreToolUse:\w+ hook|.{0,40}\bblocked by (?:a )?hook|Permission to use \w+ "
    r"|<tool_use_error>Blocked|.{0,300} was blocked\. For security"
)
_IN_BACKGROUND = ("Command running in background", "Command was manually backgrounded")


class ShellTracker:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._calls: dict[str, ShellCall] = {}

    def call(self, block: Object, time: object, line: int) -> None:
        command = as_text(dig(block, "input", "command"))
        if block.get("name") in _TOOLS and command.strip():
            name = as_name(block.get("id"))
            # A fork keeps both the id and the time. A gateway may number the calls of every session from one.
            self._calls[name] = self._conversation.run(f"{name or line}:{as_name(time)}", command, time, line)

    def result(self, block: Object, details: Object) -> None:
        call = self._calls.pop(as_name(block.get("tool_use_id")), None)
        if call is None:
            return
        text = result_text(block)
        if details.get("interrupted") or (
            block.get("is_error") and (_NOT_RUN.match(text) or _INTERRUPTED.search(text))
        ):
            call.stopped()
        elif not block.get("is_error"):
            if not text.startswith(_IN_BACKGROUND):
                # With an interpretation, as for a search that found nothing, the code was not 0 but is not given.
                call.exited(None if details.get("returnCodeInterpretation") else 0, text)
        elif status := _EXIT.match(text):
            call.exited(int(status[1]), text[status.end() :], failed=True)
        elif _BLOCKED.match(text):
            call.blocked(text)
        else:
            call.exited(None, text, failed=True)
