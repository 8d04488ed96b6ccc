"""How much of a transcript's raw text a sync sends to a model, measured with a recording server.

    python -m benchmarks.token_share [--tokenizer NAME] KIND=PATH...

Both sides are counted with one tokenizer from the Hugging Face hub. What is sent includes the instructions and the
schema of every call, with no discount for prompt caching. The model finds nothing, and its replies are not counted.
"""

import argparse
import tempfile
from collections.abc import Iterable
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from memory_assets import Memory
from tests.llm_server import LlmServer, Recorded


def recorded_sync(kind: str, path: Path) -> list[Recorded]:
    with tempfile.TemporaryDirectory() as home, LlmServer() as server:
        server.configure(home, daily_token_cap=10**12)
        memory = Memory(home)
        memory.add(kind, path)
        if waiting := memory.sync(until="facets").waiting:
            raise SystemExit(f"The sync did not finish: {waiting}")
        return server.requests


def raw_lines(path: Path) -> Iterable[str]:
    for file in [path] if path.is_file() else sorted(path.rglob("*.jsonl")):
        yield from file.read_text(encoding="utf-8", errors="replace").split("\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("sources", nargs="+", metavar="KIND=PATH")
    arguments = parser.parse_args()
    tokenizer = Tokenizer.from_file(hf_hub_download(arguments.tokenizer, "tokenizer.json")).compile()

    def tokens(texts: Iterable[str]) -> int:
        return sum(len(tokenizer.encode(text, padding=None, truncation=None).ids) for text in texts)

    for source in arguments.sources:
        kind, _, path = source.partition("=")
        requests = recorded_sync(kind, Path(path))
        raw, sent = list(raw_lines(Path(path))), [request.text for request in requests]
        raw_tokens, sent_tokens = tokens(raw), tokens(sent)
        print(
            f"{kind}: {len(requests)} calls send {sent_tokens:,} of {raw_tokens:,} tokens "
            f"({sent_tokens / raw_tokens:.1%}; {len(''.join(sent)) / len(''.join(raw)):.1%} of the characters)"
        )


if __name__ == "__main__":
    main()
