"""Templates. Everything put into one is escaped."""

from pathlib import Path

import jinja2
from starlette.responses import HTMLResponse

_templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")), autoescape=True)


def render(template: str, /, **values: object) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(template).render(values))
