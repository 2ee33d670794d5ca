#!/bin/sh
# Usage: install-chromium.sh PYTHON
# Makes sure that the browser tests find a Chromium, which conda-forge does not have: one on PATH,
# else the distribution's, else the one that PYTHON's Playwright keeps for this user.
set -eu

on_path() {
    for name in chromium chromium-browser google-chrome; do
        if "$name" --version >/dev/null 2>&1; then return 0; fi
    done
    return 1
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo -n "$@"; fi
}

# Ubuntu has no such package, only a pointer to a snap, so this fails there and Playwright steps in.
from_apt() {
    command -v apt-get >/dev/null && as_root true 2>/dev/null &&
        as_root apt-get update -qq &&
        apt-cache show chromium 2>/dev/null | grep -q '^Package: chromium$' &&
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends chromium
}

from_playwright() {
    if command -v apt-get >/dev/null && as_root true 2>/dev/null; then
        as_root "$1" -m playwright install-deps chromium-headless-shell || return
    fi
    "$1" -m playwright install chromium-headless-shell
}

if on_path || { from_apt && on_path; } || from_playwright "$1"; then exit 0; fi

echo "The browser tests need Chromium. Install your distribution's 'chromium' package." >&2
exit 1
