"""Runs a job's fetcher, confined apart from the job: it alone has the network and the secrets."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from typing import IO

from hepherd import installation
from hepherd.domain.errors import HepherdError
from hepherd.domain.heartbeat import Probe, Work
from hepherd.node.launcher import Launcher, Program
from hepherd.node.supervision import Supervision
from hepherd.runtime.fetcher import FetchPlan, Waiting, make_door

_ADVICE = "Store a fresh one for that host, with 'hepherd credential add' or on the account page."
_IN_A_PROBE = Waiting(timeout_seconds=7, patience_seconds=0)  # three tries fit in its time


@contextmanager
def fetcher_door[W: Work](
    supervision: Supervision[W], urls: Mapping[str, str], log: IO[bytes]
) -> Iterator[int | None]:
    """None if there are no URLs."""
    if not urls:
        yield None
        return
    work, confinement = supervision.assignment, supervision.confinement
    bounds = confinement.fetcher_bounds(supervision.progress.cpus)
    plan = FetchPlan(
        urls,
        supervision.wallet.lay_out(bounds.scratch),
        _ADVICE,
        _IN_A_PROBE if isinstance(work, Probe) else confinement.waiting,
        allowed_hosts=work.remote_hosts,
        star_is_public=not confinement.allows_network,
        most_calls=16 + 4 * work.cores,  # their memory is outside the job's booking
    )
    ours, theirs = make_door()
    with ours:
        with theirs, TemporaryFile(dir=bounds.scratch) as stdin:
            stdin.write(plan.encoded())
            stdin.seek(0)
            command = [str(installation.FETCHER), str(theirs.fileno())]
            program = Program(command, log, log, request=stdin, passed=[theirs.fileno()])
            launcher = Launcher(program, bounds)
        try:
            yield ours.fileno()
        finally:
            launcher.kill()
            with suppress(HepherdError):
                launcher.wait()
