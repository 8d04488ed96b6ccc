"""Workspaces that look alike are merged, or kept apart, with one key in either review screen."""

import io

import pytest
from playwright.sync_api import expect


@pytest.fixture
def offered(home):
    for folder in ("/new/blog", "/new/shop", "/old/blog", "/old/shop"):
        home.say("ok", workspace=folder)
    home.run_stages("raw_events")
    blog, _ = home.memory.workspace_offers()
    home.memory.remember("We use pnpm.", scope=blog.name)


def assert_blogs_are_merged_and_shops_apart(home):
    assert [memory.scope for memory in home.memory.memories()] == ["workspace:blog"]
    assert len([workspace for workspace in home.memory.workspaces() if not workspace.merged_into]) == 3
    assert home.memory.status().workspace_offers == ()


def test_in_the_terminal(home, offered, monkeypatch):
    assert "the same project as blog? They have the same name" in home.cli("status").out
    monkeypatch.setattr("sys.stdin", io.StringIO("mn"))
    assert home.cli("review").code == 0
    assert_blogs_are_merged_and_shops_apart(home)
    assert "pnpm" in (home.path / "memory/workspaces/blog/MEMORY.md").read_text()


def test_in_the_app(home, offered, visit):
    page = visit()
    expect(page.locator("#offer")).to_contain_text("the same project as blog?")
    page.keyboard.press("m")
    expect(page.locator("#offer")).to_contain_text("the same project as shop?")
    page.keyboard.press("n")
    expect(page.locator("#offer")).to_have_count(0)
    assert_blogs_are_merged_and_shops_apart(home)
