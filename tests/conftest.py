import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

# The model is downloaded once, into the checkout rather than the real home folder.
os.environ.setdefault("HF_HOME", str(ROOT / ".cache" / "huggingface"))


@pytest.fixture(scope="session", autouse=True)
def fake_user_folder(tmp_path_factory):
    """No test, and no process that a test starts, sees the real home folder or the real agents."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(tmp_path_factory.mktemp("user")))
        patch.setenv("TZ", "UTC")
        for name in list(os.environ):
            if name.startswith(("XDG_", "OPENAI_", "ANTHROPIC_", "MEM0_", "LETTA_", "DAGSTER_")):
                patch.delenv(name)
        for name in ("MEMORY_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def samples():
    folder = ROOT.parent / "shared" / "samples"
    if not folder.is_dir():
        pytest.skip("the real samples in ../shared are absent")
    return folder


@pytest.fixture
def home(tmp_path):
    from tests.homes import ScratchHome

    return ScratchHome(tmp_path)


@pytest.fixture
def remember(home):
    """Add memories and return their ids."""

    def add(*texts, **options):
        return [home.memory.remember(text, **options).decisions[0].candidate_id for text in texts]

    return add


@pytest.fixture
def pending(home):
    """Refresh the queue, as a sync does, and return it."""

    def refreshed():
        home.run_stages("memory_queue")
        return home.memory.queue()

    return refreshed


@pytest.fixture
def llm(home):
    from tests.llm_server import LlmServer

    with LlmServer() as server:
        server.configure(home.path)
        yield server
