"""Mail that is left out, and mail that no person wrote."""

import re
from pathlib import PurePosixPath

from memory_assets.sources.mail.headers import Headers

# Gmail's labels and most folder names follow the account's language.
_PLACES = {
    "spam": "spam|junk|junk e-?mail|bulk mail|pourriels?|indésirables|correo no deseado|спам|迷惑メール|垃圾邮件",
    "trash": "trash|bin|deleted(?: items| messages)?|papierkorb|corbeille|papelera|lixeira"
    "|cestino|prullenbak|kosz|корзина|ゴミ箱|已删除邮件",
    "draft": "drafts?|entwürfe|entwurf|brouillons?|borradores|rascunhos|bozze|concepten|черновики|下書き|草稿",
    "sent": "sent(?: mail| items| messages)?|gesendet(?:e elemente)?|(?:messages |éléments )?envoyés?"
    "|enviad[oa]s?|(?:posta )?inviat[ai]|verzonden|wysłane|skickat|отправленные"
    "|送信済み(?:メール)?|已发送?邮件",
    "promotions": r"\w+[ _:]+(?:promotions|werbung|promociones|promoções|promozioni|reclame)",
    "chat": "chats?",
}
_PLACE = re.compile("|".join(f"(?P<{place}>{names})" for place, names in _PLACES.items()), re.IGNORECASE)
_MAILDIR_FLAGS = re.compile(r"[:;!]2,([A-Za-z]*)$")
_ROBOT = re.compile(
    r"(?:.*[-_.+])?(?:no[-_.]?reply|do[-_.]?not[-_.]?reply|mailer-daemon|postmaster|notifications?|newsletters?)"
    r"(?:[-_.+].*)?@"
)
_EXPUNGED = re.compile(r"[0-9a-f]{3}[89a-f]")


def places(headers: Headers, name: str) -> set[str]:
    """Which of `_PLACES` a message is in, by its labels or else by its path below the root."""
    path = PurePosixPath(name)
    folders = [piece for folder in path.parent.parts for piece in folder.split(".")]
    mailbox = [path.stem] if path.suffix.lower() in ("", ".mbox") else []
    found = {str(place.lastgroup) for place in map(_PLACE.fullmatch, headers.labels() or folders + mailbox) if place}
    flags = _MAILDIR_FLAGS.search(name)
    found |= {place for flag, place in (("D", "draft"), ("T", "trash")) if flags and flag in flags[1]}
    if _EXPUNGED.fullmatch(headers.text("x-mozilla-status")):
        found.add("trash")
    return found


def is_machine_mail(headers: Headers, where: set[str]) -> bool:
    sender = headers.address("from")
    if (
        headers.text("auto-submitted").lower() not in ("", "no")
        or headers.text("content-type").lower().startswith("multipart/report")
        or "x-autoreply" in headers
        or any(_ROBOT.match(address) for address in (sender, headers.address("sender")))
    ):
        return True
    if "sent" in where:
        return False
    precedence = headers.text("precedence").lower()
    is_bulk = "list-unsubscribe" in headers or precedence in ("bulk", "junk", "auto_reply")
    # A list that takes posts is a discussion, to which the owner writes too.
    takes_posts = "mailto:" in headers.text("list-post").lower()
    return "promotions" in where or (is_bulk and not takes_posts) or _is_forged(headers, sender)


def _is_forged(headers: Headers, sender: str) -> bool:
    """Spam likes to come from its recipient's own address."""
    if headers.text("x-spam-flag").lower() == "yes":
        return True
    checks = headers.text("authentication-results").lower()
    failed = re.search(r"\b(?:dmarc|spf)=(?:soft)?fail", checks) and "dmarc=pass" not in checks
    return bool(failed) and sender in (headers.address("delivered-to"), headers.address("to"))
