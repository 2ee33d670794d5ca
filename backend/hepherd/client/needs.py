"""The other files that a source file names, found by reading it. None of them need exist."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

_MAX_SOURCE_BYTES = 64_000_000
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"', re.MULTILINE)
_USE_FILE = re.compile(r"""\buse_file\(\s*(["'])([^"'\n]+)\1\s*[,)]""")
_XML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_QUOTED = r"""(?:"([^"]+)"|'([^']+)')"""
_ENTITY = re.compile(rf"""\b(?:SYSTEM|PUBLIC\s+(?:"[^"]*"|'[^']*'))\s+{_QUOTED}""")
_MODULE = re.compile(rf"<file\s(?:[^<>]*\s)?name\s*=\s*{_QUOTED}")
_PYTHIA_FILE_SETTINGS = ("slha:file", "multipartoninteractions:initfile")


class Language(Enum):
    NONE = auto()
    CPP = auto()
    PYTHON = auto()
    GDML = auto()
    PYTHIA = auto()


_BY_SUFFIX = dict.fromkeys((".cpp", ".cc", ".cxx", ".C"), Language.CPP) | {
    ".py": Language.PYTHON,
    ".gdml": Language.GDML,
}


@dataclass(frozen=True)
class Source:
    path: Path
    language: Language
    home: Path  # the main file's folder, where imports and GDML modules start

    @classmethod
    def main(cls, path: Path, language: Language | None = None) -> "Source":
        return cls(path, language or _BY_SUFFIX.get(path.suffix, Language.NONE), path.parent)


def needs(source: Source, folder: Path) -> Iterator[tuple[Source, bool]]:
    """Each file, and whether it is named by an absolute path. `use_file` starts at `folder`."""
    if source.language is Language.NONE:
        return
    with source.path.open("rb") as file:
        content = file.read(_MAX_SOURCE_BYTES)
    text = content.decode("utf-8-sig", "surrogateescape")
    for start, name, language in _names(source, text, folder):
        if "\0" not in name:
            yield Source(start / name, language, source.home), name.startswith("/")
    if source.language is Language.PYTHON:
        for path in _imported(source, content):
            yield Source(path, Source.main(path).language, source.home), False


def pythia_file(line: str) -> tuple[str, Language] | None:
    """The file that a line of Pythia's settings names."""
    name, value, forced, *_ = [*line.replace("=", " ").split(), "", "", ""]
    value = forced if value == "force" else value
    if value and name.lower() == "include":
        return value, Language.PYTHIA
    return (value, Language.NONE) if value and name.lower() in _PYTHIA_FILE_SETTINGS else None


def _names(source: Source, text: str, folder: Path) -> Iterator[tuple[Path, str, Language]]:
    beside = source.path.parent
    if source.language is Language.CPP:
        yield from ((beside, name, Language.CPP) for name in _INCLUDE.findall(text))
    if source.language in (Language.CPP, Language.PYTHON):
        yield from ((folder, name, Language.NONE) for _, name in _USE_FILE.findall(text))
    if source.language is Language.GDML:
        xml = _XML_COMMENT.sub("", text)
        for start, pattern in ((beside, _ENTITY), (source.home, _MODULE)):
            yield from ((start, "".join(name), Language.GDML) for name in pattern.findall(xml))
    if source.language is Language.PYTHIA:
        in_comment = False
        for line in map(str.strip, text.splitlines()):
            if in_comment or line.startswith("/*"):
                in_comment = not line.startswith("*/") and not line.endswith("*/")
            elif named := pythia_file(line):
                yield beside, *named


def _imported(source: Source, content: bytes) -> Iterator[Path]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(content)
    except (SyntaxError, ValueError, RecursionError):  # the job's refusal will name the line
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            start, modules = source.home, [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level <= len(source.path.parents):
            start = source.path.parents[node.level - 1] if node.level else source.home
            modules = [f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names]
        else:
            continue
        for names in (module.split(".") for module in modules):
            if start != source.home or names[0] not in sys.stdlib_module_names:
                yield from _module_files(start, names)


def _module_files(folder: Path, names: list[str]) -> Iterator[Path]:
    """Of a package, all its modules, as it may import them by computed names."""
    for name in filter(str.isidentifier, names):
        yield folder / f"{name}.py"
        yield folder / f"{name}.so"
        yield from folder.glob(f"{name}.*.so")
        folder /= name
        if (folder / "__init__.py").is_file():
            yield from _package_files(folder)


def _package_files(package: Path) -> Iterator[Path]:
    for folder, folders, names in package.walk():
        folders[:] = [name for name in folders if (folder / name / "__init__.py").is_file()]
        modules = (name for name in names if name.endswith((".py", ".so")))
        yield from (folder / name for name in modules if not name.startswith("."))
