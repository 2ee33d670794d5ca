"""Black-box tests: through the `hepherd` command, with outputs read by uproot and ROOT."""
