"""What a Python processor is given, and returns. See docs/python.md."""

from hepherd.processor.draws import Random
from hepherd.processor.events import Events
from hepherd.processor.results import Result
from hepherd.processor.setup import Setup

__all__ = ["Events", "Random", "Result", "Setup"]
