"""A seeded, invented history: agent sessions, chats and notes over ten years, and the files that hold them."""

import base64
import json
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate, groupby, product
from pathlib import Path
from typing import Any

START = datetime(2016, 1, 1, tzinfo=UTC)
SPAN = timedelta(days=3652)

_COMMON = """the a to of and in is that for it with on this was as are be at from by has not will can after before test
build file error change branch server request page table query cache release deploy report meeting train dinner weekend
garden ticket invoice photo river market winter summer morning evening slow fast broken fixed new old small large open
closed green failing missing ready late early returns reads writes calls needs sends keeps moves shows runs""".split()  # noqa: SIM905
_SYLLABLES = "ba ke li mo nu ra se ti vo za den fal gor hin jun lor mer pas quil ston".split()  # noqa: SIM905
_WORDS = _COMMON + ["".join(parts) for size in (2, 3) for parts in product(_SYLLABLES, repeat=size)]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))
_SHORT = ("yes", "continue", "commit", "thanks", "ok", "run the tests", "push it", "sounds good", "see you there")
_LASTING = (
    "We use {} for {} in this repo.",
    "I prefer {} over {}.",
    "My colleague {} runs the {} team.",
    "Never put {} in the {} module.",
    "I have worked with {} and {} for years.",
)
_PEOPLE = ("Asha", "Bruno", "Chiyo", "Dagny", "Emeka", "Farid", "Greta", "Hugo")


def words(rng: random.Random, count: int) -> str:
    """Words with the long-tailed frequencies of real text."""
    return " ".join(rng.choices(_WORDS, cum_weights=_ZIPF, k=count))


def prose(rng: random.Random, sentences: int) -> str:
    return " ".join(f"{words(rng, rng.randint(5, 16)).capitalize()}." for _ in range(sentences))


def prompt(rng: random.Random) -> str:
    """What the owner types: a quarter is a word or two, and one message in fifty states something lasting."""
    draw = rng.random()
    if draw < 0.02:
        return rng.choice(_LASTING).format(*rng.sample(_WORDS[len(_COMMON) : 600], 2))
    return (
        rng.choice(_SHORT) if draw < 0.27 else f"{rng.choice(('why', 'is', 'how'))} {words(rng, rng.randint(4, 14))}?"
    )


def events(count: int, seed: int = 0) -> Iterator[dict[str, Any]]:
    """Events in the `jsonl` format, oldest first."""
    rng = random.Random(seed)
    made = 0
    while made < count:
        thread, start = f"t{made}", START + SPAN * (made / count)
        channel = rng.choices(("agent", "message", "note"), (5, 4, 1))[0]
        length = min(1 if channel == "note" else rng.randint(4, 44), count - made)
        other, workspace = rng.choice(_PEOPLE), f"/code/project-{rng.randrange(12)}"
        for position in range(length):
            event = {"id": f"e{made}", "thread": thread, "channel": channel}
            event["ts"] = (start + timedelta(seconds=40 * position)).isoformat()
            if channel == "note":
                event |= {"role": "owner", "text": prose(rng, rng.randint(2, 8))}
            elif position % (5 if channel == "agent" else 3) == 0:
                event |= {"role": "owner", "author": "me", "text": prompt(rng)}
            elif channel == "agent":
                event |= {"role": "assistant", "text": prose(rng, rng.randint(1, 4))}
            else:
                event |= {"role": "other", "author": other, "text": prose(rng, 1)}
            yield event | ({"workspace": workspace} if channel == "agent" else {})
            made += 1


def queries(count: int, seed: int = 1) -> list[str]:
    rng = random.Random(seed)
    return [" ".join([*rng.sample(_WORDS[30:2000], 3), words(rng, 2)]) for _ in range(count)]


def write_events(folder: Path, count: int) -> Path:
    """One file a month."""
    folder.mkdir(parents=True)
    for month, batch in groupby(events(count), key=lambda event: event["ts"][:7]):
        with (folder / f"{month}.jsonl").open("a") as file:
            file.writelines(json.dumps(event) + "\n" for event in batch)
    return folder


def write_vault(folder: Path, notes: int) -> Path:
    rng = random.Random(2)
    (folder / ".obsidian").mkdir(parents=True)
    for number in range(notes):
        note = folder / f"area-{number % 40}" / f"note-{number}.md"
        note.parent.mkdir(exist_ok=True)
        note.write_text(f"# Note {number}\n\n{words(rng, 8)}?\n")
    return folder


def write_transcripts(folder: Path, megabytes: int) -> Path:
    """Claude Code sessions in real proportions: nearly all bytes are tool calls and their results."""
    rng = random.Random(3)
    listings = ["\n".join(f"{n:>6}\t{words(rng, 8)}" for n in range(rng.randint(5, 60))) for _ in range(200)]
    written = number = 0
    while written < megabytes * 1_000_000:
        path = folder / "projects" / f"-code-project-{number % 12}" / f"{number:08}-0000-4000-8000-000000000000.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        written += path.write_text("".join(json.dumps(r) + "\n" for r in _session(rng, path.stem, number, listings)))
        number += 1
    return folder


def _session(rng: random.Random, session: str, number: int, listings: list[str]) -> Iterator[dict[str, Any]]:
    cwd, start = f"/code/project-{number % 12}", START + timedelta(hours=7 * number)
    records: list[tuple[str, Any, dict[str, Any]]] = []
    for _ in range(rng.randint(2, 8)):
        records.append(("user", prompt(rng), {}))
        for step in range(rng.randint(6, 24)):
            call, file, listing = f"toolu_{number}_{len(records)}", f"{cwd}/{words(rng, 1)}.py", rng.choice(listings)
            use = {"type": "tool_use", "id": call, "name": "Read", "input": {"file_path": file}}
            result = {"toolUseResult": {"type": "text", "file": {"filePath": file, "content": listing}}}
            records.append(("assistant", [use], {}))
            records.append(("user", [{"type": "tool_result", "tool_use_id": call, "content": listing}], result))
            if step % 4 == 0:
                records.append(("assistant", [{"type": "text", "text": prose(rng, 4)}], {}))
    for position, (role, content, extra) in enumerate(records):
        reply = {"id": f"msg_{number}_{position}", "model": "example", "usage": {"input_tokens": 900 * position}}
        yield extra | {
            "type": role,
            "uuid": f"{session[:24]}{position:012}",
            "sessionId": session,
            "cwd": cwd,
            "gitBranch": "main",
            "timestamp": (start + timedelta(seconds=5 * position)).isoformat(),
            "message": {"role": role, "content": content} | (reply if role == "assistant" else {}),
        }


def write_mbox(path: Path, megabytes: int) -> Path:
    """As in a real mailbox, most bytes are attachments."""
    rng = random.Random(4)
    attachment = base64.encodebytes(rng.randbytes(300_000)).decode()
    with path.open("w") as file:
        number = 0
        while file.tell() < megabytes * 1_000_000:
            sent = START + timedelta(hours=2 * number)
            attached = f"--b\nContent-Type: image/png\nContent-Transfer-Encoding: base64\n\n{attachment}"
            file.write(
                f"From {number}@xxx {sent:%a %b %d %H:%M:%S +0000 %Y}\nFrom: {rng.choice(_PEOPLE)}@example.org\n"
                f"To: me@example.org\nSubject: {words(rng, 4)}\nMessage-ID: <{number}@example.org>\n"
                f"Date: {sent:%a, %d %b %Y %H:%M:%S +0000}\nContent-Type: multipart/mixed; boundary=b\n\n"
                f"--b\nContent-Type: text/plain\n\n{prose(rng, 12)}\n{attached * (number % 5 == 0)}--b--\n\n"
            )
            number += 1
    return path


def write_conversations(path: Path, megabytes: int) -> Path:
    """A ChatGPT export: one JSON array, nearly all of it text to store."""
    rng = random.Random(5)
    answers = [prose(rng, 40) for _ in range(500)]
    with path.open("w") as file:
        number = 0
        while file.tell() < megabytes * 1_000_000:
            time = START.timestamp() + 20_000 * number
            mapping = {
                f"{number}-{n}": {
                    "parent": f"{number}-{n - 1}" if n else None,
                    "message": {
                        "id": f"{number}-{n}",
                        "author": {"role": "assistant" if n % 2 else "user"},
                        "create_time": time + n,
                        "recipient": "all",
                        "content": {
                            "content_type": "text",
                            "parts": [f"{words(rng, 9)} {rng.choice(answers) * (n % 2)}"],
                        },
                    },
                }
                for n in range(20)
            }
            conversation = {"id": str(number), "title": words(rng, 3), "current_node": f"{number}-19"}
            file.write(("," if number else "[") + json.dumps(conversation | {"mapping": mapping}))
            number += 1
        file.write("]")
    return path
