"""Pictures every page of the dashboard, wide and narrow, into the folder that is named."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.toolchain import HEPHERD
from e2e.chromium import chromium
from e2e.harness import Service
from e2e.pages import watched_page
from e2e.scene import staged, walk

LOOKS = [(1440, "light"), (800, "dark")]


def main(folder: Path) -> None:
    with TemporaryDirectory() as name, chromium() as browser:
        data_root = Path(name, "data")
        data_root.mkdir()
        service = Service(HEPHERD, Path(name, "state"), "--data", data_root)
        try:
            with staged(service, data_root, showy=True) as scene:
                for width, theme in LOOKS:
                    look = {"viewport": {"width": width, "height": 900}, "color_scheme": theme}
                    with watched_page(browser, service, **look) as page:
                        page.goto(service.login_url)
                        for view in walk(page, scene):
                            path = folder / f"{view}-{width}-{theme}.png"
                            page.screenshot(path=path, full_page=True, caret="initial")
        finally:
            service.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
