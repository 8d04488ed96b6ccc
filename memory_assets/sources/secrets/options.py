"""Passwords that a program takes with no label: `mysql -pSECRET`, `curl -u me:SECRET`, `echo SECRET | sudo -S`."""

import re
from collections.abc import Iterator

from memory_assets.sources.secrets.looks import is_made_up, is_name, is_value

_VALUE = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|([^\s"'`|;-][^\s"'`]{0,200}))"""
_OTHERS = r"(?:[ \t]+[^\s|;&]{1,200}){0,12}?[ \t]+"

_OPTIONS = {
    "mysql mariadb 7z unrar": rf"(?:mysql\w*|mariadb[\w-]*|7za?|unrar){_OTHERS}-p",
    "sshpass mongo": rf"(?:sshpass|mongo(?:sh|dump|restore|export|import)?){_OTHERS}-p ?",
    "login": rf"(?:docker|podman|az|oc|helm registry) login{_OTHERS}-p ?",
    "redis-cli": rf"redis-cli{_OTHERS}-a ",
    "sqlcmd zip mosquitto_": rf"(?:sqlcmd|(?:un)?zip|mosquitto_[ps]ub){_OTHERS}-P ?",
    "ldap": rf"ldap[a-z]+{_OTHERS}-w ",
    "curl": rf"""curl{_OTHERS}(?:-u|--user)[ =]?["']?[^\s:]{{1,100}}:""",
    "smbclient": rf"""smbclient{_OTHERS}-U ?["']?[^\s%]{{1,100}}%""",
    "htpasswd": r"htpasswd -\w*b\w* \S{1,200} \S{1,100} ",
    "secret": rf"secrets? set{_OTHERS}(?:--body |-b |--value |\w+=)",
    "-pass": r"(?<=-)pass(?:in|out)? pass:",
    "auth": r"""(?:auth(?: ?= ?)?|HTTPBasicAuth)\(["'][^"'\n]{1,100}["'], ?""",
}
"""By the words that a text must hold for it to be tried, what precedes the password."""
_RULES = [(hints.split(), re.compile(rf"\b{option}{_VALUE}")) for hints, option in _OPTIONS.items()]
_RULES.append(
    (
        ["sudo -s", "-stdin", "chpasswd"],
        re.compile(
            rf"""\becho (?:-n )?(?:["']?\w+:)?{_VALUE}["']? ?\|[^|\n]{{0,100}}(?:sudo -S|--password-stdin|chpasswd)"""
        ),
    )
)
_AFTER_A_USER = re.compile(rf"\s-[uU] ?[A-Za-z]\S{{0,100}}{_OTHERS}-[pP] ?{_VALUE}")


def option_secrets(text: str, lowered: str) -> Iterator[tuple[int, int]]:
    if " -" not in text and "auth" not in lowered and "secret" not in lowered and "chpasswd" not in text:
        return
    for hints, rule in _RULES:
        for found in rule.finditer(text) if any(hint in lowered for hint in hints) else ():
            if is_value(found[group := found.lastindex or 0]):
                yield found.span(group)
    for found in _AFTER_A_USER.finditer(text) if " -u" in lowered else ():
        if is_made_up(value := found[group := found.lastindex or 0]) and not is_name(value):
            yield found.span(group)
