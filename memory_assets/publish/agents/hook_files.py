"""Writing down what the hooks would otherwise need the database for. It is on the path of every decision."""

from collections.abc import Mapping

from memory_assets.markdown import escape
from memory_assets.models import PRIVATE_SCOPE
from memory_assets.publish.agents.hooks import files
from memory_assets.publish.agents.hooks.opening import LIMIT, length, memory_ids
from memory_assets.publish.agents.hooks.reminders import MOST, reminder
from memory_assets.publish.agents.names import MEMORY_MARK
from memory_assets.publish.files import render_scopes
from memory_assets.store import Store, registry
from memory_assets.store.files import write_atomically


def write_hook_files(store: Store, *, has_hooks: bool) -> None:
    """Until an agent has hooks, no time is spent on reminders."""
    with store.read() as db:
        names = registry.workspace_names(db)
        memories = db.execute(
            "select id, scope, type, text from memories where scope <> $private order by id", private=PRIVATE_SCOPE
        ).fetchall()
        waiting = db.value("select count(*) from memory_queue where status = 'pending' and offered") if has_hooks else 0
    pages = render_scopes(store, {scope for _, scope, _, _ in memories if ":" in scope})
    texts = {
        files.REMINDERS: "".join(_reminder_row(*memory) for memory in memories if has_hooks),
        files.APPROVED: "\n".join(
            sorted({files.checksum(line) for page in pages.values() for line in page.split("\n")})
        ),
        files.WORKSPACES: "".join(f"{name}\t{key}\n" for key, name in names.items() if "\n" not in key),
        files.WAITING: str(waiting),
    }
    for name, text in texts.items():
        write_atomically(store.home.path / name, text)


def note_rules(store: Store, rules: Mapping[str, str]) -> None:
    """Note which memories each agent has in its rule file, given that file's text."""
    lines = ("\t".join([agent, *memory_ids(text)]) + "\n" for agent, text in rules.items())
    write_atomically(store.home.path / files.IN_RULES, "".join(lines))


def _reminder_row(id_: str, scope: str, type_: str, text: str) -> str:
    line = f"- {escape(text)} {MEMORY_MARK}{id_} -->"
    return "\t".join(reminder(id_, scope, type_, text, line)) + "\n" if length(line) <= LIMIT // MOST else ""
