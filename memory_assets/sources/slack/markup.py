"""Slack's markup and blocks as the text that a reader of the channel saw."""

import re
from collections.abc import Mapping

from memory_assets.sources.reading.fields import Object, as_name, as_objects, as_text, dig

_REFERENCE = re.compile(r"<((?:[@#!]|[a-zA-Z][\w+.-]*:)[^<>|\s]+)(?:\|([^<>]*))?>")
_FILE_TOKEN = re.compile(r"[?&](?:amp;)?(?:t|token)=xox[\w%-]+")
_MAX_DEPTH = 8


def plain_text(markup: str, names: Mapping[str, str]) -> str:
    """`names` has people and channels by id. Entities go last, or a typed `<@U1>` would be a mention."""

    def resolve(reference: re.Match[str]) -> str:
        target, label = reference.groups()
        if target[0] in "@#":
            return target[0] + (label or names.get(target[1:]) or target[1:])
        if target[0] == "!":
            return label or f"@{target[1:]}"
        return f"{label} ({target})" if label and label not in target else label or target

    text = _REFERENCE.sub(resolve, _FILE_TOKEN.sub("", markup))
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def blocks_markup(blocks: object, depth: int = 0) -> str:
    """Blocks in the markup of a message's `text`, for the messages that have none."""
    return "".join(_markup(block, depth) for block in as_objects(blocks)) if depth < _MAX_DEPTH else ""


def _markup(block: Object, depth: int) -> str:
    inner = blocks_markup(block.get("elements"), depth + 1).rstrip("\n")
    match block.get("type"):
        case "text":
            return as_text(block.get("text")).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        case "link":
            return f"<{as_text(block.get('url'))}|{as_text(block.get('text'))}>"
        case "user":
            return f"<@{as_name(block.get('user_id'))}>"
        case "channel":
            return f"<#{as_name(block.get('channel_id'))}>"
        case "emoji":
            return f":{as_text(block.get('name'))}:"
        case "rich_text_quote":
            return "".join(f"&gt; {line}\n" for line in inner.split("\n"))
        case "rich_text_preformatted":
            return f"```\n{inner}\n```\n"
        case _:
            return (inner or as_text(dig(block, "text", "text")) or as_text(block.get("text"))) + "\n"
