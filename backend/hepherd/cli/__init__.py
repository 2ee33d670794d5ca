"""The `hepherd` command."""
