#!/bin/sh
# Refuses a checkout whose path cannot hold the toolchain. Run it from the checkout's top folder.
set -eu

here=$(pwd -P)

refuse() {
    printf 'Cannot build in %s\n%s\n' "$here" "$1" >&2
    exit 1
}

# The path ends up unquoted in PATH, in linker flags and in ROOT's own scripts.
if [ "$(printf %s "$here" | LC_ALL=C tr -d 'A-Za-z0-9/._+@-' | wc -c)" -ne 0 ]; then
    refuse "Move the checkout to a path of only ASCII letters, digits and . _ + @ - (no spaces)."
fi

# conda packages reserve 255 bytes in their binaries for the installed path.
if [ "${#here}" -gt 200 ]; then
    refuse "Move the checkout to a path of at most 200 characters."
fi

record=.toolchain/.stamps/location
if [ -f "$record" ] && [ "$(cat "$record")" != "$here" ]; then
    refuse "The toolchain was installed for $(cat "$record") and cannot move. Run 'make distclean'."
fi
