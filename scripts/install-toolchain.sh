#!/bin/sh
# Usage: install-toolchain.sh ENVIRONMENT_FILE... PREFIX
# Installs the files' packages from conda-forge into PREFIX, or updates them there. Needs no root.
# Name every file that PREFIX is to hold: py-rattler removes the packages of any other.
set -eu

scripts=$(dirname "$0")
packages=
while [ $# -gt 1 ]; do
    packages="$packages $(sed -n '/^dependencies:/,$ s/^ *- *\([^ #]*\).*/\1/p' "$1")"
    shift
done
prefix=$1

# The last release that runs on Python 3.8 and 3.9, which long-term distributions still ship.
rattler=py-rattler==0.25.0

# This file makes a folder an environment, so one command creates, updates and resumes.
mkdir -p "$prefix/conda-meta"
touch "$prefix/conda-meta/history"

# $packages is split into words below; a version may hold a '*'.
set -f

for installer in micromamba mamba conda; do
    if command -v "$installer" >/dev/null; then
        exec "$installer" install --yes --prefix "$prefix" \
            --override-channels --channel conda-forge $packages
    fi
done

find_python() {
    for name in python3 python3.13 python3.12 python3.11 python3.10 python3.9 python3.8; do
        if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 8))' 2>/dev/null; then
            command -v "$name"
            return
        fi
    done
    echo "The toolchain needs Python 3.8 or newer, or micromamba, mamba or conda, on PATH." >&2
    return 1
}

# Debian and Ubuntu ship Python without pip and ensurepip. With its state in a private folder,
# apt fetches a package for any user.
unpack_debian_pip() (
    mkdir -p "$scratch/apt/lists/partial" "$scratch/apt/archives/partial"
    cd "$scratch/apt"
    set -- -qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" \
        -o "APT::Sandbox::User=$(id -un)"
    apt-get "$@" update >/dev/null 2>&1
    apt-get "$@" download python3-pip
    find . -maxdepth 1 -name 'python3-pip_*.deb' -exec dpkg-deb --extract {} "$scratch/pip" ';'
)

run_pip() {
    if "$python" -m pip --version >/dev/null 2>&1; then
        "$python" -m pip "$@"
    elif "$python" -m venv "$scratch/venv" >/dev/null 2>&1; then
        "$scratch/venv/bin/python" -m pip "$@"
    elif command -v apt-get >/dev/null && unpack_debian_pip; then
        PYTHONPATH="$scratch/pip/usr/lib/python3/dist-packages" "$python" -m pip "$@"
    else
        echo "$python has no pip. Install pip, or put micromamba, mamba or conda on PATH." >&2
        return 1
    fi
}

python=$(find_python)
scratch=$(mktemp -d "$prefix/.bootstrap.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM

echo "No micromamba, mamba or conda on PATH: installing the toolchain with $rattler."
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore PIP_REQUIRE_VIRTUALENV=0
run_pip install --quiet --no-user --only-binary :all: --target "$scratch/rattler" "$rattler"
PYTHONPATH="$scratch/rattler" "$python" "$scripts/install_with_rattler.py" "$prefix" $packages
