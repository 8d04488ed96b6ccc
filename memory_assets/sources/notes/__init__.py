"""The Markdown reader that the `obsidian`, `bootstrap` and `skills` sources share."""
