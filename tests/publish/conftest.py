import pytest

from tests.publish.bridges.services import EmbeddedMem0, Embeddings, HostedMem0, LettaServer


@pytest.fixture
def mem0_package(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("MEM0_TELEMETRY", "False")
    monkeypatch.setenv("MEM0_DIR", str(tmp_path_factory.mktemp("mem0")))
    return pytest.importorskip("mem0", reason="the mem0 extra is not installed")


@pytest.fixture
def mem0(home, mem0_package):
    with Embeddings() as embeddings:
        embedded = EmbeddedMem0(home.folder / "qdrant", embeddings)
        home.configure(embedded.settings())
        yield embedded


@pytest.fixture
def hosted(home, mem0_package, monkeypatch):
    monkeypatch.setenv("MEM0_API_KEY", "test")
    with HostedMem0() as server:
        home.configure(server.settings())
        yield server


@pytest.fixture
def letta(home):
    pytest.importorskip("letta_client", reason="the letta extra is not installed")
    with LettaServer() as server:
        home.configure(server.settings())
        yield server


@pytest.fixture
def user(tmp_path, monkeypatch):
    """A user's folder of this test's own, with a space and a quote in its name."""
    folder = tmp_path / "ines o'hara"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    return folder
