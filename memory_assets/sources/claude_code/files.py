"""The files that tool calls read and edit, and their whole content where the transcript gives it away."""

from memory_assets.sources.reading.conversation import Action, Conversation
from memory_assets.sources.reading.fields import Object, as_name, as_object, as_objects

_ACTIONS: dict[str, Action] = {
    "Read": "read",
    "Edit": "edited",
    "MultiEdit": "edited",
    "NotebookEdit": "edited",
    "Write": "edited",
}


class FileTracker:
    """Pairs each call with its result, since a call that failed touched nothing."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._calls: dict[str, tuple[str, Object]] = {}
        self._contents: dict[str, str | None] = {}

    def call(self, block: Object) -> None:
        if (tool := as_name(block.get("name"))) in _ACTIONS:
            self._calls[as_name(block.get("id"))] = (tool, as_object(block.get("input")))

    def result(self, block: Object, details: Object) -> None:
        call = self._calls.pop(as_name(block.get("tool_use_id")), None)
        if call is None or block.get("is_error"):
            return
        tool, arguments = call
        path = as_name(arguments.get("file_path") or arguments.get("notebook_path"))
        known = self._contents.get(path)
        if tool == "Read":
            content = _after_read(as_object(details.get("file")), known)
        elif details.get("userModified") or tool == "NotebookEdit":
            content = None
        elif tool == "Write":
            content = _verbatim(arguments.get("content"))
        else:
            before = _verbatim(details.get("originalFile") or details.get("originalFileContents")) or known
            content = _after_edits(before, as_objects(arguments.get("edits")) or [arguments])
        self._contents[path] = content
        self._conversation.touch(path, _ACTIONS[tool], content)


def _verbatim(value: object) -> str | None:
    return value if isinstance(value, str) else None


def _after_read(file: Object, known: str | None) -> str | None:
    shown, total = _verbatim(file.get("content")), file.get("totalLines")
    if shown is None or total is None:
        return None
    if file.get("numLines") == total:
        return shown
    still_fits = known is not None and shown in known and known.count("\n") + 1 == total
    return known if still_fits else None


def _after_edits(content: str | None, edits: list[Object]) -> str | None:
    for edit in edits:
        old, new = _verbatim(edit.get("old_string")), _verbatim(edit.get("new_string"))
        if content is None or not old or new is None or old not in content:
            return None
        if not new and not old.endswith("\n") and f"{old}\n" in content:
            old += "\n"  # The tool deletes a line together with its ending.
        content = content.replace(old, new, -1 if edit.get("replace_all") else 1)
    return content
