"""Turns an exception into the text that the user reads."""

from pathlib import Path
from traceback import StackSummary, TracebackException

_OUR_FOLDER = str(Path(__file__).parent)
# The engine keeps 4,000 bytes, some of them its own.
_TEXT_BYTES = 3600
_MESSAGE_BYTES = 1200


class ProcessorError(Exception):
    """A processor broke a rule of the interface."""

    __module__ = "hepherd"


def describe(error: BaseException) -> str:
    """The traceback without hepherd's frames; what is too long loses its middle."""
    report = TracebackException.from_exception(error)
    _hide_our_frames(report)
    if isinstance(error, ProcessorError) and not report.stack:
        return _shortened(str(error), _TEXT_BYTES)
    text = "".join(_shortened(part, _MESSAGE_BYTES) for part in report.format())
    return _shortened(text.rstrip(), _TEXT_BYTES)


def _hide_our_frames(report: TracebackException) -> None:
    hidden = (_OUR_FOLDER, "<frozen importlib")
    report.stack = StackSummary.from_list(
        [frame for frame in report.stack if not frame.filename.startswith(hidden)]
    )
    for linked in (report.__cause__, report.__context__, *(report.exceptions or ())):
        if linked is not None:
            _hide_our_frames(linked)


def _shortened(text: str, limit_bytes: int) -> str:
    raw = text.replace("\0", r"\x00").encode(errors="backslashreplace")
    if len(raw) > limit_bytes:
        third = limit_bytes // 3
        raw = raw[:third] + b"\n  [...]\n" + raw[-2 * third :]
    return raw.decode(errors="ignore")
