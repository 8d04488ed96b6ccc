"""People, places and organisations in a sentence, told by the words around them and by short lists."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memory_assets.extraction.local.markup import render
from memory_assets.extraction.models import Entity, EntityKind

_RELATION = (
    r"(?:(?:best|old(?:er|est)?|young(?:er|est)|eldest|little|big|twin"
    r"|close|good|late|new|former|ex|line|business)[ -])*"
    r"(?:(?:step|half|grand|god)[ -]?)?"
    r"(?:brother|sister|mother|father|mum|mom|dad|ma|pa|son|daughter|kid|wife|husband|spouse|partner|ex"
    r"|fianc[eé]e?|[bg](?:oy|irl)friend|aunt|uncle|cousin|niece|nephew|friend|neighbou?r|(?:flat|room|house|team)mate"
    r"|manager|boss|colleague|co-?worker|co-?founder|mentor|supervisor|advis[eo]r|intern"
    r"|(?:tech|team) lead|landlord|landlady|doctor|gp|dentist|therapist|accountant|lawyer|teacher|coach"
    r"|carer)(?:[ -]in[ -]law)?"
)

_WORD = r"(?:(?:Dr|Mrs?|Ms|Prof|St)\.? )?[A-ZÀ-ÖØ-ÞĀ-Ž][^\W_]*(?:[-&][^\W_]+|(?<=\bO)'\w+)*"
_NAME = rf"{_WORD}(?: (?:(?:of|de|van|von|da|al|&) )?(?!I\b){_WORD}){{0,4}}"

_CANDIDATE = re.compile(rf"(?<![\w/.@-]){_NAME}(?![\w/(]|\.\w)")
_SOMEONE = rf"(?P<name>\[\[[^\[\]]{{2,30}}\]\]|{_NAME}\b)"
_RELATIVE = rf"(?P<relation>(?i:(?:my|our) {_RELATION}))"
_INTRODUCTIONS = (
    re.compile(
        # Not "Jo is my wife, Al is my son", "my wife, Al and Jo" or "I gave my son Lego".
        rf"(?<!is )(?<!gave )(?<!give )(?<!bought )(?<!showed )(?<!sent )\b{_RELATIVE}"
        rf"(?: |, (?=[^,]{{2,30}}(?:,|\W*$))(?!.{{2,30}} and )){_SOMEONE}(?!['’]| [A-Z])"
    ),
    # Not "Goodbye, my friend", where a capital means nothing, or the list "Al, my wife, and Jo".
    re.compile(rf"(?:(?<=[a-z] )|(?=\[\[)){_SOMEONE}(?:, | \(){_RELATIVE}(?=[,.)!]|$)(?!, and)"),
)
_WIKILINK = re.compile(r"\[\[([^\[\]|#]{1,40})\]\]")
_OPENER = re.compile(
    r"(?:I|A|An|The|My|Our|Your|His|Her|Their|We|You|He|She|They|It|This|That|There|These|Those|Here|Who|What"
    r"|Which|In|At|On|For|From|To|With|If|When|And|But|So|Also|Yes|No|OK|Hi|Hey|Dear|Thanks?|Ask|Tell|Met"
    r"|Call|Use|Today|Yesterday|Everyone|Nobody|Someone|Work|Home|Mum|Mom|Dad)\b ?"
)
"""Words whose capital only opens a sentence."""
_BEFORE: dict[EntityKind, str] = {
    "person": rf"\b(?:{_RELATION}s?(?:,|'s name is| is(?: called| named)?| called| named)?|my name is|call me"
    r"|married to|reports? to|(?:spoke|talked|speak|talk) (?:to|with)|met)",
    "organisation": r"\b(?:work(?:s|ed|ing)? (?:\w+ ){0,2}?(?:at|for)|(?:job|shifts?|role|team|studied|study|teach) at"
    r"|(?:am|'m|is|was|been|as) (?:an?|the) (?:[\w-]+ ){1,4}at|employed by|employer is|joined|founded)",
    "place": r"\b(?:(?:li(?:ve|ves|ved|ving)|born|based|raised|grew up|house|flat|home|office) (?:in|near|outside)"
    r"|(?:(?<!we )moved|relocated|emigrated|flying) to|(?:am|'m|is|are|come|originally) from)",
}
_PERSON_AFTER = re.compile(rf"(?:,| is| was|'s) (?:my|our) (?:\w+ )?{_RELATION}\b", re.IGNORECASE)
_ROLE_AFTER = re.compile(r"(?: is| was|'s) (?:my|our) | (?:said|told|asked|thinks|lives|works (?:at|as|for))\b")
_TOOL_BEFORE = re.compile(
    r"\b(?:us(?:e|es|ed|ing)|install\w*|learn\w*|upgrad\w+(?: to)?|runs? on|new to|experience (?:with|in)"
    r"|(?:built|made|deployed) (?:with|on)|(?:writ\w+|wrote|rewr\w+|cod\w+|program\w*) (?:\w+ ){0,2}in"
    r"|(?:(?<!e)migrat|port|switch)\w* (?:\w+ ){0,2}(?:to|from)|(?:framework|language|library|editor|stack|backend) is"
    r"|(?:good|bad|better|best|great|terrible|rusty|new|expert|beginner|novice|fluent|proficient) (?:at|in)) $",
    re.IGNORECASE,
)
_TOOL_AFTER = re.compile(
    r" (?:v?\d+\.\d|(?:app|framework|library|code|codebase|project|backend|server|developer|dev|version)s?\b)"
    r"| is (?:my|our) (?:\w+ )?(?:framework|language|library|editor|stack|backend)\b"
)
_PAIRED = r"(?:,| and| or| over| than| to| from| with|, not| instead of) "
_TITLE = re.compile(r"(?:Dr|Mrs?|Ms|Prof)\b")
_INSTITUTION = re.compile(
    r"\b(?:Inc|Ltd|LLC|GmbH|Corp|Labs?|Bank|University|College|School|Academy|Institute|Hospital|Clinic|General"
    r"|Foundation|Council|Group|Partners|Mutual|Airlines|Hotel|Museum|Church)\b"
)
_LISTS: dict[EntityKind, str] = {"person": "given-names", "place": "places", "organisation": "organisations"}
_READINGS: dict[EntityKind, str] = {
    "person": "a person",
    "place": "a place",
    "organisation": "an organisation",
}


class Introduction(NamedTuple):
    start: int
    end: int
    name: str
    relation: str


def find_entities(text: str) -> tuple[Entity, ...]:
    """The names in a text, in order. Tools, languages and dates are not names."""
    plain = re.sub(r"`[^`]*`|https?://\S+", "…", render(text))
    entities: dict[str, Entity] = {}
    for start, end in sorted(_candidates(plain, text)):
        name = plain[start:end]
        kinds = _kinds(name, plain[max(start - 80, 0) : start], plain[end : end + 60])
        if kinds:
            readings = tuple(_READINGS[kind] for kind in kinds) if len(kinds) > 1 else ()
            entities.setdefault(name.lower(), Entity(name=name, kind=kinds[0], readings=readings))
    return tuple(entities.values())


def introductions(text: str) -> list[Introduction]:
    """Every "my aunt Vera" and "Vera, my aunt" in a text, which may hold wikilinks."""
    found = []
    for pattern in _INTRODUCTIONS:
        for match in pattern.finditer(text):
            name = match["name"]
            while opener := _OPENER.match(name):
                name = name[opener.end() :]
            if name and ("person" in _listed(name) or not _is_common(name)):
                start = min(match.start("relation"), match.end("name") - len(name))
                found.append(Introduction(start, match.end(), render(name), match["relation"].lower()))
    return found


def mentions_relation(text: str) -> bool:
    return bool(re.search(rf"\b{_RELATION}s?\b", text, re.IGNORECASE))


def _candidates(plain: str, source: str) -> Iterator[tuple[int, int]]:
    for match in _CANDIDATE.finditer(plain):
        start = match.start()
        while opener := _OPENER.match(plain, start, match.end()):
            start = opener.end()
        if start < match.end():
            yield start, match.end()
    # Links and chat are often all lower case.
    for link in set(_WIKILINK.findall(source)):
        if link.islower() and (start := plain.find(link)) >= 0:
            yield start, start + len(link)
    for match in re.finditer(rf"\b(?:in|to|from|at|for|{_RELATION}) (?=([a-z]{{3,}})\b)", plain):
        if _listed(match[1]) and _cued(plain[max(match.end() - 80, 0) : match.end()]):
            yield match.span(1)


def _kinds(name: str, before: str, after: str) -> list[EntityKind]:
    """What a name may be, likeliest first."""
    cued, listed = _cued(before), _listed(name)
    if _TITLE.match(name) or _PERSON_AFTER.match(after):
        return ["person"]
    if re.fullmatch(_RELATION, name) or _is_tool(before, after, cued):
        return []
    if _is_common(name) and cued not in listed:
        return ["organisation"] if cued == "organisation" and before.endswith(" at ") else []
    if " " in name and _INSTITUTION.search(name):
        return ["organisation"]
    if cued == "organisation" and listed and "organisation" not in listed:
        # "My shift at Providence" is probably a hospital, but it may be the town.
        return ["organisation", *listed]
    if cued:
        return [cued]
    if "place" in listed and re.search(r"\b(?:in|near) $", before):
        return ["place"]
    if _ROLE_AFTER.match(after) and ("person" in listed or not re.match(r"(?: is| was|'s) ", after)):
        return ["person"]
    if listed or name.islower() or name.isupper():
        return listed
    if re.search(r"(?<!look)(?<!looking)(?<!good)(?<!bad) at (?:the )?$", before.lower()):
        return ["organisation", "place"]
    return []


def _is_tool(before: str, after: str, cued: EntityKind | None) -> bool:
    """Tools are named after anything, so no list holds them. They are used, learned and named beside other tools."""
    if _TOOL_BEFORE.search(before):
        return True
    neighbours = re.findall(rf"([A-Z]\w+){_PAIRED}$", before) + re.findall(rf"^{_PAIRED}([A-Z]\w+)", after)
    return not cued and bool(_TOOL_AFTER.match(after) or any(name.lower() in _lexicon("tools") for name in neighbours))


def _cued(before: str) -> EntityKind | None:
    return next((kind for kind, cue in _BEFORE.items() if re.search(f"(?i){cue} (?:the )?$", before)), None)


def _is_common(name: str) -> bool:
    return name.lower() in _lexicon("tools") or name.lower() in _lexicon("not-names")


def _listed(name: str) -> list[EntityKind]:
    lower = name.lower()
    kinds = [kind for kind, lexicon in _LISTS.items() if lower in _lexicon(lexicon)]
    return kinds or (["person"] if lower.split()[0] in _lexicon("given-names") else [])


@cache
def _lexicon(name: str) -> frozenset[str]:
    words = (Path(__file__).with_name("lexicon") / f"{name}.txt").read_text("utf-8").splitlines()
    if name == "places":
        import pytz

        words += [country.partition(" (")[0] for country in pytz.country_names.values()]
        cities = re.findall(r"(?:Africa|America|Asia|Australia|Europe)/(\w+) ", " ".join(pytz.common_timezones))
        words += [city.replace("_", " ") for city in cities]
    return frozenset(word.lower() for word in words)
