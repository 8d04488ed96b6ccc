"""Agents ask questions with options to pick from. An option is their wording; anything else was typed."""

from memory_assets.sources.reading.fields import Object, as_objects, as_text


def typed_part(answer: object, question: Object) -> str:
    """An answer less the labels that were picked. Several come in a list, or joined by commas in front of the rest."""
    labels = {as_text(option.get("label")).strip() for option in as_objects(question.get("options"))} - {""}
    parts = (as_text(part).strip() for part in (answer if isinstance(answer, list) else [answer]))
    rest = "\n".join(part for part in parts if part not in labels)
    longest_first = sorted(labels, key=len, reverse=True) if question.get("multiSelect") else []
    while picked := next((label for label in longest_first if f"{rest}, ".startswith(f"{label}, ")), None):
        rest = rest[len(f"{picked}, ") :]
    return rest.strip()
