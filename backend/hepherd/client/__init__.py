"""Talks to the API over HTTP."""
