"""Usage: install_with_rattler.py PREFIX PACKAGE...

Installs conda-forge packages with no conda program. Runs on the machine's Python, 3.8 or newer.
"""

from __future__ import annotations

import asyncio
import os
import sys

import rattler  # type: ignore[import-not-found]


async def install(prefix: str, packages: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(
        records, prefix, execute_link_scripts=True, show_progress=sys.stderr.isatty()
    )


def main() -> int:
    try:
        asyncio.run(install(sys.argv[1], sys.argv[2:]))
    except Exception as error:  # rattler's errors share no narrower base class.
        print(f"Could not install the toolchain from conda-forge: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    sys.stderr.flush()
    # rattler's threads can abort the interpreter during an ordinary shutdown.
    os._exit(status)
