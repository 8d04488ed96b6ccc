import pytest

from memory_assets.errors import InvalidInputError
from memory_assets.web.guard import MAX_BODY_BYTES
from memory_assets.web.token import load_token

TEA = {"text": "I drink green tea."}


def test_no_route_or_page_answers_without_the_token(client, stranger):
    routes = client.get("/openapi.json").json()["paths"]
    asked = [(method, path) for path, methods in routes.items() for method in methods]
    asked += [("get", page) for page in ("/", "/memories", "/cards/a", "/runs/a", "/search", "/openapi.json")]
    assert ("post", "/v1/memory/queue/{id}/approve") in asked
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é".encode()}):
        assert {stranger.request(method, path, headers=headers).status_code for method, path in asked} == {401}


def test_the_link_trades_its_token_for_a_cookie_that_is_not_the_token(stranger, token):
    assert stranger.get("/v1/memories", params={"token": token}).status_code == 401
    answer = stranger.get("/memories", params={"token": token, "scope": "user"})
    assert answer.headers["location"] == "/memories?scope=user"
    assert "HttpOnly" in answer.headers["set-cookie"]
    assert token not in answer.headers["set-cookie"]
    assert stranger.get("/memories").status_code == 200


def test_signing_in_never_redirects_to_another_site(stranger, address, token):
    assert stranger.get(f"{address}//other.example?token={token}").headers["location"] == "/other.example"


def test_a_cookie_changes_things_only_from_the_apps_own_pages(home, stranger, address, token):
    stranger.get("/", params={"token": token})
    for origin in (None, "null", "https://other.example", "http://127.0.0.1:1", "http://laptop.example:81"):
        assert stranger.post("/v1/memories", json=TEA, headers={"Origin": origin} if origin else {}).status_code == 403
    assert home.memory.memories() == []
    for origin in (address, "https://laptop.example"):
        assert stranger.post("/v1/memories", json=TEA, headers={"Origin": origin}).status_code == 200


def test_only_known_host_names_are_answered(client):
    expected = {"localhost:1": 200, "[::1]:1": 200, "Laptop.Example": 200, "localhost.other.example": 400, "[": 400}
    assert {host: client.get("/v1/status", headers={"Host": host}).status_code for host in expected} == expected


def test_a_large_body_is_refused_whether_or_not_it_declares_its_length(client):
    body = b" " * (MAX_BODY_BYTES + 1)
    for content in (body, iter([body])):
        answer = client.post("/v1/events", content=content, headers={"Content-Type": "application/json"})
        assert answer.status_code == 413
        assert "4 MiB" in answer.json()["error"]


def test_answers_carry_a_strict_policy_and_are_not_stored(client, stranger):
    for answer in (client.get("/"), client.get("/v1/memories"), stranger.get("/")):
        assert answer.headers["content-security-policy"].startswith("default-src 'none'")
        assert "unsafe" not in answer.headers["content-security-policy"]
        assert answer.headers["cache-control"] == "no-store"


def test_the_token_lasts_is_private_and_cannot_be_weak(home):
    file = home.path / "token"
    assert load_token(home.path) == load_token(home.path) == file.read_text()
    assert file.stat().st_mode & 0o777 == 0o600
    file.write_text("secret")
    with pytest.raises(InvalidInputError, match="Delete the file"):
        load_token(home.path)
