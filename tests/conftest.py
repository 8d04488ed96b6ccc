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
        for name in ("MEMORY_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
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
