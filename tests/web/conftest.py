import shutil

import httpx
import pytest

from memory_assets.web.app import create_app
from memory_assets.web.server import listening
from memory_assets.web.token import load_token

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture
def address(home):
    """The app on a loopback port. Nothing is published in the background."""
    app = create_app(home.memory, on_decision=lambda: None, hosts=["laptop.example"])
    with listening(app, "127.0.0.1", 0) as address:
        yield address


@pytest.fixture
def token(home):
    return load_token(home.path)


@pytest.fixture
def stranger(address):
    with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
        yield client


@pytest.fixture
def client(address, token):
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=address, headers=headers, timeout=120, trust_env=False) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def visit(browser, address, token):
    """Open a page through the printed link. A script error or a breach of the content policy fails the test."""
    contexts, faults = [], []

    def visit(path="/", **options):
        contexts.append(browser.new_context(base_url=address, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.goto(f"{path}?token={token}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults
