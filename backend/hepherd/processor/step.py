"""What the runtime's plugin calls. It shows any exception through `failures.describe`."""

import gc
from pathlib import Path
from typing import Any

from hepherd.processor import loans, scripts
from hepherd.processor.declarations import Declarations
from hepherd.processor.events import Events
from hepherd.processor.failures import ProcessorError, describe
from hepherd.processor.generators import Generators
from hepherd.processor.native import NativeEvents, NativeSetup
from hepherd.processor.results import deliver
from hepherd.processor.setup import Setup


class Step:
    def __init__(self, native: NativeSetup) -> None:
        script = Path(native.source())
        self._declared = Declarations()
        try:
            self._module = scripts.load(script)
            self._processor = _construct(vars(self._module), Setup(native, self._declared), script)
        finally:
            scripts.check_no_module_is_hidden(script)
        for file in scripts.imported_files().values():
            native.use_file(str(file), "")
        self._generators = Generators({})

    def start_worker(self) -> None:
        self._call_hook("start_worker")
        attributes = getattr(self._processor, "__dict__", {})
        self._generators = Generators(
            vars(self._module) | {f"self.{name}": value for name, value in attributes.items()}
        )

    def before_fork(self) -> None:
        self._call_hook("before_fork")
        # A collection writes to each object that it visits, which would unshare its page.
        gc.collect()
        gc.freeze()

    def process(self, native: NativeEvents) -> None:
        loans.check_returned()
        try:
            self._process(native)
        except BaseException as error:
            failure = describe(error)  # and let go of its frames, which may hold views
        else:
            loans.check_returned()
            return
        raise ProcessorError(failure)

    def _process(self, native: NativeEvents) -> None:
        states = self._generators.states()
        result = self._processor.process(Events(native, self._declared))
        self._generators.check_unchanged(states)
        deliver(result, self._declared.outputs, native)

    def _call_hook(self, name: str) -> None:
        loans.check_returned()
        if hook := getattr(self._processor, name, None):
            hook()


def _construct(variables: dict[str, Any], setup: Setup, script: Path) -> Any:
    kind: Any = variables.get("Processor")
    if not callable(kind):
        raise ProcessorError(f"'{script}' has no class called Processor.")
    if not callable(getattr(kind, "process", None)):
        raise ProcessorError(f"Processor in '{script}' has no method process(self, events).")
    return kind() if kind.__init__ is object.__init__ else kind(setup)
