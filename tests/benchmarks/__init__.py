"""Runs hepherd and the tools it replaces side by side: `make bench`."""
