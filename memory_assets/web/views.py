"""Templates, and the ways they word things. Everything put into one is escaped."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, date, datetime, time
from pathlib import Path
from urllib.parse import quote, urlencode

import jinja2
from jinja2.runtime import Context
from markdown_it import MarkdownIt
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse

from memory_assets.review.types import name_of
from memory_assets.review.undo import noun
from memory_assets.web.context import Served

_CONTEXT_CHARACTERS = 120
_BLANK_LINES = re.compile(r"\n(?:[ \t\r-]*\n)*")
_CODE_SPAN = re.compile(r"`([^`]+)`")
_REPLIES = MarkdownIt("zero", {"breaks": True}).enable(
    ["backticks", "blockquote", "emphasis", "fence", "heading", "list", "newline", "table"]
)
for _cell in ("th", "td"):  # Their alignment would be an inline style, which the content policy forbids.
    _REPLIES.add_render_rule(f"{_cell}_open", lambda _, tokens, index, *__: f"<{tokens[index].tag}>")
_TRANSCRIPT = re.compile(r"([0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\.jsonl:(\d+)$")


def render(template: str, /, **values: object) -> HTMLResponse:
    # An argument can hold half a surrogate pair, which UTF-8 cannot.
    return HTMLResponse(_templates.get_template(template).render(values).encode(errors="replace"))


def render_page(request: Request, template: str, /, **values: object) -> HTMLResponse:
    app: Served = request.app.state.served
    zone = app.memory.zone
    dagster = f"http://127.0.0.1:{app.dagster_port or app.memory.settings.server.dagster_port}"
    return render(template, link=linker(request), zone=zone, today=datetime.now(zone).date(), dagster=dagster, **values)


def linker(request: Request) -> Callable[..., str]:
    def link(**changes: object) -> str:
        """This page's address with some parameters changed."""
        query = {name: value for name, value in {**request.query_params, **changes}.items() if value}
        return quote(request.scope["path"]) + (f"?{urlencode(query)}" if query else "")

    return link


def type_name(type_: str) -> str:
    return name_of(type_).capitalize()


def counted(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def short_locator(locator: str) -> str:
    """A note with its folder, or a session by the start of its id: enough to recognise either by."""
    if not locator.startswith("/"):
        return re.sub(r" \((?:typed|proposal), \w+\)$", "", locator)
    *_, folder, name = locator.split("/")
    if session := _TRANSCRIPT.search(name):
        return f"Session {session[1]}, line {session[2]}"
    return f"{folder}/{name}"


def in_context(context: str, quoted: str) -> tuple[str, str, str]:
    """The quote with a few words on either side, from its own line and at most the two next to it."""
    before, found, after = context.partition(quoted) if quoted else ("", "", "")
    if not found:
        return "", quoted, ""
    before = "\n".join(_BLANK_LINES.split(before)[-2:])
    after = "\n".join(_BLANK_LINES.split(after)[:2])
    if len(before) > _CONTEXT_CHARACTERS:
        before = "…" + before[-_CONTEXT_CHARACTERS:].split(" ", 1)[-1]
    if len(after) > _CONTEXT_CHARACTERS:
        after = after[:_CONTEXT_CHARACTERS].rsplit(" ", 1)[0] + "…"
    return before.lstrip(), quoted, after.rstrip()


def with_code(text: str) -> Markup:
    """A memory with its code spans set as code. All else in it stays as it was typed."""
    pieces = _CODE_SPAN.split(text)
    return Markup().join(Markup("<code>%s</code>") % piece if n % 2 else piece for n, piece in enumerate(pieces))


def as_markdown(reply: str) -> Markup:
    """An assistant writes Markdown. Its links, images and HTML stay text."""
    return Markup(_REPLIES.render(reply))


def highlighted(text: str, ranges: Iterable[tuple[int, int]]) -> Iterator[tuple[str, bool]]:
    position = 0
    for start, end in ranges:
        yield text[position:start], False
        yield text[max(start, position) : end], True
        position = max(position, end)
    yield text[position:], False


@jinja2.pass_context
def day(context: Context, moment: date) -> str:
    # Midnight in UTC is how a bare date is stored, and moving it to another zone would change the day.
    if isinstance(moment, datetime) and moment.astimezone(UTC).time() != time.min:
        moment = moment.astimezone(context["zone"])
    return f"{moment.day} {moment:%b %Y}"


@jinja2.pass_context
def clock(context: Context, moment: datetime) -> str:
    return f"{moment.astimezone(context['zone']):%H:%M}"


_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters |= {
    function.__name__: function
    for function in (
        type_name,
        counted,
        short_locator,
        in_context,
        highlighted,
        day,
        clock,
        noun,
        with_code,
        as_markdown,
    )
}
_templates.filters |= {"number": "{:,}".format, "percent": lambda share: f"{int(share * 100 + 1e-6)}%"}
