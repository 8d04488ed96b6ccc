"""One transcript, record by record."""

from collections.abc import Iterator

from memory_assets.models import Problem, Skipped, digest
from memory_assets.sources.claude_code.authorship import (
    INTERRUPTION,
    Words,
    blocks,
    is_injected,
    rejection,
    typed_words,
)
from memory_assets.sources.claude_code.files import FileTracker
from memory_assets.sources.claude_code.shell import ShellTracker
from memory_assets.sources.kind import Record
from memory_assets.sources.reading.archive import Member
from memory_assets.sources.reading.conversation import Conversation, Setting, tally
from memory_assets.sources.reading.fields import Object, as_count, as_keyword, as_name, as_object, as_text, dig
from memory_assets.sources.reading.layout import objects

_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
_BOOKKEEPING = {
    *("agent-name", "ai-title", "attachment", "bridge-session", "custom-title", "file-history-delta"),
    *("file-history-snapshot", "last-prompt", "mode", "permission-mode", "pr-link", "progress"),
    *("queue-operation", "summary", "system"),
}


def read_transcript(member: Member) -> Iterator[Record]:
    transcript = _Transcript(member.key.stem)
    for record in objects(member):
        if isinstance(record, Problem):
            yield record
        else:
            transcript.take(record.value, record.line)
    yield from transcript.conversation.commands()
    if member.key.name.startswith("agent-"):
        yield Skipped(reason="subagent session")
        return
    yield from transcript.conversation.events(may_be_scripted=True)
    yield from tally(transcript.conversation.skipped)


class _Transcript:
    def __init__(self, name: str) -> None:
        self.conversation = Conversation("claude-code", Setting(name))
        self._skipped = self.conversation.skipped
        self._files = FileTracker(self.conversation)
        self._shell = ShellTracker(self.conversation)
        self._seen: set[str] = set()
        self._named_by_owner = False

    def take(self, record: Object, line: int) -> None:
        kind, uuid = as_keyword(record.get("type")), as_name(record.get("uuid"))
        queued = kind == "attachment" and dig(record, "attachment", "type") == "queued_command"
        if kind not in ("user", "assistant") and not queued:
            self._bookkeeping(kind, record)
        elif uuid in self._seen:
            self._skipped["repeated record"] += 1
        else:
            if uuid:
                self._seen.add(uuid)
            self.conversation.setting = Setting(
                as_name(record.get("sessionId")) or self.conversation.setting.session_id,
                as_name(record.get("cwd")) or self.conversation.setting.cwd,
                as_name(record.get("gitBranch")),
            )
            self._commands(record, line)
            if record.get("isSidechain"):
                self._skipped["subagent message"] += 1
            elif kind == "assistant":
                self._assistant(record, line)
            elif not queued:
                self._user(record, dig(record, "message", "content"), line)
            elif record["attachment"].get("commandMode") == "prompt":
                self._user(record | record["attachment"], record["attachment"].get("prompt"), line)
            else:
                self._skipped["injected text"] += 1

    def _commands(self, record: Object, line: int) -> None:
        """A subagent's words are left out, but what it runs meets the same workspace."""
        for block in blocks(dig(record, "message", "content")):
            if as_keyword(block.get("type")) == "tool_use":
                self._shell.call(block, record.get("timestamp"), line)
            elif as_keyword(block.get("type")) == "tool_result":
                self._shell.result(block, as_object(record.get("toolUseResult")))

    def _bookkeeping(self, kind: str, record: Object) -> None:
        # Unknown types are not counted, so that a file made only of them is reported as yielding nothing.
        if kind in _BOOKKEEPING:
            self._skipped["bookkeeping"] += 1
        if kind == "custom-title":
            self.conversation.title, self._named_by_owner = as_text(record.get("customTitle")), True
        elif kind == "ai-title" and not self._named_by_owner:
            self.conversation.title = as_text(record.get("aiTitle"))

    def _assistant(self, record: Object, line: int) -> None:
        message = as_object(record.get("message"))
        if message.get("model") == "<synthetic>":
            self._skipped["error notice"] += 1
            return
        identity = as_name(message.get("id"))
        for block in blocks(message.get("content")):
            if as_keyword(block.get("type")) == "tool_use":
                self._files.call(block)
                self._skipped["tool call"] += 1
            elif as_keyword(block.get("type")) == "text" and (text := as_text(block.get("text")).strip()):
                identity = identity or self._identity(record, text)
                self.conversation.reply(identity, text, record.get("timestamp"), line)
            else:
                self._skipped["reasoning"] += 1
        reply = self.conversation.answer
        if reply and reply.external_id == identity:
            usage = as_object(message.get("usage"))
            reply.context_tokens = max(reply.context_tokens, sum(as_count(usage.get(key)) for key in _TOKENS))
            reply.model = as_name(message.get("model"))

    def _user(self, record: Object, content: object, line: int) -> None:
        found: list[Words] = []
        for block in blocks(content):
            if as_keyword(block.get("type")) == "tool_result":
                found.append(self._tool_result(block, record))
            elif as_keyword(block.get("type")) != "text":
                found.append(Words(skipped="attachment"))
            else:
                text = as_text(block.get("text"))
                if text.startswith(INTERRUPTION):
                    self.conversation.interrupt()
                found.append(Words(skipped="injected text") if is_injected(record) else typed_words(text))
        for words in found:
            if words.skipped:
                self._skipped[words.skipped] += 1
        if typed := [words for words in found if words.text]:
            text = "\n\n".join(words.text for words in typed)
            prompt = self.conversation.prompt(self._identity(record, text), text, record.get("timestamp"), line)
            if all(words.extra for words in typed):
                prompt.meta["extra"] = typed[0].extra

    def _tool_result(self, block: Object, record: Object) -> Words:
        self._files.result(block, as_object(record.get("toolUseResult")))
        reason = rejection(block)
        if reason is not None:
            self.conversation.interrupt()
        return Words(reason, "rejection") if reason else Words(skipped="tool output")

    def _identity(self, record: Object, text: str) -> str:
        session = self.conversation.setting.session_id
        return as_name(record.get("uuid")) or digest(session, as_name(record.get("timestamp")), text)
