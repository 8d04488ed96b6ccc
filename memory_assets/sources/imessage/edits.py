"""What became of a message after it was sent, from the property list in `message_summary_info`."""

import plistlib
from typing import NamedTuple

from memory_assets.sources.imessage.typedstream import attributed_text
from memory_assets.sources.reading.fields import as_object, as_objects, dig


class Edits(NamedTuple):
    latest: dict[str, str]
    """The last wording of each edited part, by its index."""
    unsent: set[str]
    untouched: set[str]
    """The parts with text that were neither edited nor unsent."""


def edits(blob: object) -> Edits:
    # Nearly every row has this list, and few of them name either key.
    if not isinstance(blob, bytes) or not (b"ec" in blob or b"rp" in blob):
        return Edits({}, set(), set())
    try:
        info = as_object(plistlib.loads(blob))
    except Exception:  # plistlib lets the errors of its XML, struct and date parsers through.
        info = {}
    histories = {str(part): as_objects(versions) for part, versions in as_object(info.get("ec")).items()}
    wordings = {part: attributed_text(versions[-1].get("t")) for part, versions in histories.items() if versions}
    unsent = set(map(str, info["rp"])) if isinstance(info.get("rp"), list) else set()
    latest = {part: text for part, text in wordings.items() if text is not None and part not in unsent}
    # An attachment is a part one character long.
    with_text = {str(part) for part, extent in as_object(info.get("otr")).items() if dig(extent, "le") != 1}
    return Edits(latest, unsent, with_text - unsent - latest.keys())
