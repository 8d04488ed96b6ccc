"""Connecting coding agents: rule files, MCP entries and hooks, put in and taken out without a trace."""
