"""How to point each real agent at the model server, and make it take one turn."""

import json
import os
import shutil
from pathlib import Path

from tests.clients.model_server import Call
from tests.clients.terminal import run_until

KEY = "made-up-key"


def clean_environment(user):
    """Nothing of this machine's but the system's own programs. The fresh copies come first."""
    fresh = Path(os.environ["MEMORY_TEST_CLIENTS"]).resolve() / "node_modules" / ".bin"
    assert all((fresh / agent.program).exists() for agent in PROGRAMS), "run `make test-clients`"
    path = os.pathsep.join([str(fresh), str(Path(shutil.which("node")).parent), os.defpath])
    our_models = {"HF_HOME": os.environ["HF_HOME"], "HF_HUB_OFFLINE": "1"}
    return {"HOME": str(user), "PATH": path, "LANG": "C.UTF-8", "TZ": "UTC", "SHELL": "/bin/bash"} | our_models


class Program:
    options = ()
    before_prompt = ()

    def __init__(self, user, project, server):
        self.user, self.project, self.server = user, project, server
        self.environment = clean_environment(user) | self.variables()
        for name, text in self.files().items():
            (user / name).parent.mkdir(parents=True, exist_ok=True)
            (user / name).write_text(text)

    def ask(self, prompt, *replies):
        """Take one turn in the project, with the prompt given at launch, and return the requests that it made."""
        return self._turn([self.program, *self.options, *self.before_prompt, prompt], replies)

    def carry_on(self, command, cue, prompt, *replies):
        """The same in an earlier session, with the prompt typed once the screen shows the cue."""
        return self._turn([*command, *self.options], replies, cue=cue, typed=prompt)

    def _turn(self, command, replies, **typing):
        self.server.expect(*replies)
        environment = self.environment | {"TERM": "xterm-256color"}
        self.screen = run_until(lambda: not self.server.script, command, cwd=self.project, env=environment, **typing)
        assert not self.server.script, self.screen[-3000:]
        return self.server.turns


class ClaudeCode(Program):
    name = "claude-code"
    program = "claude"
    options = ("--allowedTools=Bash,Write", "--permission-mode=manual")

    def files(self):
        answered = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [KEY], "rejected": []}}
        return {
            ".claude.json": json.dumps(answered | {"projects": {str(self.project): {"hasTrustDialogAccepted": True}}})
        }

    def variables(self):
        return {
            "ANTHROPIC_BASE_URL": self.server.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def shell(self, command):
        return Call("Bash", {"command": command})

    def write(self, name, text):
        return Call("Write", {"file_path": str(self.project / name), "content": text})

    def recall(self, query):
        return Call("mcp__memory-assets__recall", {"query": query})


class Codex(Program):
    name = "codex"
    program = "codex"
    # The owner would be asked to trust the hooks, and a daemon would outlive the test.
    options = ("--dangerously-bypass-hook-trust", "--no-daemon")

    def variables(self):
        return {"MODEL_KEY": KEY}

    def files(self):
        provider = f'name = "Mock"\nbase_url = "{self.server.url}/v1"\nenv_key = "MODEL_KEY"\nwire_api = "responses"'
        # Its own sandbox needs namespaces that cannot always be nested inside ours.
        settings = 'model_provider = "mock"\nsandbox_mode = "danger-full-access"'
        trusted = f'[projects."{self.project}"]\ntrust_level = "trusted"'
        return {".codex/config.toml": f"{settings}\n\n[model_providers.mock]\n{provider}\n\n{trusted}\n"}

    def shell(self, command):
        return self._call("exec_command", {"cmd": command})

    def write(self, name, text):
        return self._call("apply_patch", f"*** Begin Patch\n*** Add File: {name}\n+{text}\n*** End Patch")

    def recall(self, query):
        return self._call("mcp__memory_assets__recall", {"query": query})

    def _call(self, tool, arguments):
        patience = '// @exec: {"yield_time_ms": 240000}'
        return Call("exec", f"{patience}\ntext(await tools.{tool}({json.dumps(arguments)}))")


class Gemini(Program):
    name = "gemini"
    program = "gemini"
    options = ("--model=gemini-2.5-pro", "--yolo")
    before_prompt = ("--prompt-interactive",)

    def variables(self):
        return {"GOOGLE_GEMINI_BASE_URL": self.server.url, "GEMINI_API_KEY": KEY}

    def files(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        trusted = {str(self.project): "TRUST_FOLDER"}
        return {".gemini/settings.json": json.dumps(settings), ".gemini/trustedFolders.json": json.dumps(trusted)}

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def write(self, name, text):
        return Call("write_file", {"file_path": str(self.project / name), "content": text})

    def recall(self, query):
        return Call("mcp_memory-assets_recall", {"query": query})


class OpenCode(Program):
    name = "opencode"
    program = "opencode"
    before_prompt = ("--prompt",)

    def variables(self):
        return {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1"}

    def files(self):
        options = {"baseURL": f"{self.server.url}/v1", "apiKey": KEY}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"model": {}}}
        settings = {"$schema": "https://opencode.ai/config.json", "model": "mock/model", "provider": {"mock": provider}}
        return {".config/opencode/opencode.json": json.dumps(settings, indent=2)}

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run it"})

    def write(self, name, text):
        return Call("write", {"filePath": str(self.project / name), "content": text})

    def recall(self, query):
        return Call("memory-assets_recall", {"query": query})


PROGRAMS = (ClaudeCode, Codex, Gemini, OpenCode)
