"""`python -m memory_assets` is the `memory` command."""

from memory_assets.cli import main

main()
