"""What a job on this node may see and touch. `docs/security.md` states the promise."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp
from typing import Self

from hepherd import installation
from hepherd.domain.errors import BadJobError, HepherdError
from hepherd.domain.heartbeat import Work
from hepherd.node.launcher import Bounds, Launcher, Program, kernel_landlock_abi
from hepherd.runtime.fetcher import Waiting

_LEAST_ABI = 2  # before it, no file could be moved from one folder to another
_SIGNALS_ABI = 6
_SYSTEM = [
    *("/bin", "/sbin", "/lib", "/lib64", "/usr", "/etc", "/etc/resolv.conf", "/proc"),
    *("/sys/devices/system", "/sys/fs/cgroup", "/sys/kernel/mm"),
]
_AUTHORITIES = ("X509_CERT_DIR", "X509_CERT_FILE", "SSL_CERT_FILE")
_SYSTEM_PATH = ["/usr/local/bin", "/usr/bin", "/bin"]


@dataclass(frozen=True)
class Confinement:
    """As it is made it confines nothing: `enforced` does."""

    scratch: Path  # holds the temporary folder of each attempt
    software: Mapping[str, Sequence[Path]]
    hidden: Sequence[Path] = ()
    cache: Path | None = None  # else compiled processors are kept in the storage
    allows_network: bool = False
    waiting: Waiting = field(default_factory=Waiting)
    landlock_abi: int = 0
    has_namespaces: bool = False

    @property
    def summary(self) -> str:
        if not self.landlock_abi:
            return "jobs are not confined"
        facts = [
            f"jobs are confined by Landlock {self.landlock_abi}",
            *(["can signal each other"] if self.landlock_abi < _SIGNALS_ABI else []),
            *([] if self.has_namespaces else ["share /dev/shm"]),
            *(["may use the network"] if self.allows_network else []),
        ]
        return ", and ".join(facts)

    def enforced(self) -> Self:
        """As far as this kernel can. A program is run to see that it works."""
        abi = kernel_landlock_abi()
        cause = "it has no Landlock, or one from before Linux 5.19."
        hidden = [*self.hidden, self.scratch, *_not_public(Path("/etc"))]
        for has_namespaces in (True, False) if abi >= _LEAST_ABI else ():
            tried = replace(self, hidden=hidden, landlock_abi=abi, has_namespaces=has_namespaces)
            try:
                tried._try_out()
            except HepherdError as error:
                cause = error.message
            else:
                return tried
        raise BadJobError(
            "cannot_confine",
            f"this kernel cannot confine jobs: {cause} If all users may read and write all that "
            "this Unix user can, start with --unconfined.",
        )

    def bounds(self, assignment: Work, cpus: Sequence[int], writable: Sequence[Path]) -> Bounds:
        """Makes the attempt's temporary folder, which its launcher removes."""
        software = self.software.get(assignment.spec.get("software", ""), ())
        caches = self.cache or Path(assignment.storage, "caches")
        cache = caches / "owners" / assignment.owner
        with suppress(OSError):  # the runtime then compiles in its temporary folder
            cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        base = self._least(cpus, assignment.memory_bytes)
        programs = [folder / "bin" for folder in (*software, installation.TOOLCHAIN)]
        variables = {
            "PATH": os.pathsep.join([*map(str, programs), *_SYSTEM_PATH]),
            "HEPHERD_JOB_ID": assignment.job_id,
            "HEPHERD_CORES": str(assignment.cores),
            "HEPHERD_MEMORY_BYTES": str(assignment.memory_bytes),
            "HEPHERD_CACHE": str(cache),
            **({"HEPHERD_SOFTWARE": os.pathsep.join(map(str, software))} if software else {}),
        }
        return replace(
            base,
            variables={**base.variables, **variables},
            readable=[*base.readable, *_real([*software, *assignment.data_roots])],
            hidden=[*base.hidden, *_real([assignment.storage, *assignment.hidden, caches])],
            own=_real(assignment.own_roots),
            writable=[*base.writable, *_real([*writable, cache])],
        )

    def fetcher_bounds(self, cpus: Sequence[int]) -> Bounds:
        """The network, the node's certificate authorities, and no user's files."""
        base = self._least(cpus, 2**20)
        authorities = {name: os.environ[name] for name in _AUTHORITIES if os.environ.get(name)}
        return replace(
            base,
            variables={**base.variables, **authorities},
            own=_real(["/etc/grid-security/certificates", *authorities.values()]),
            allows_network=True,
        )

    def _least(self, cpus: Sequence[int], memory_bytes: int) -> Bounds:
        scratch = mkdtemp(dir=self.scratch, prefix="")
        return Bounds(
            cpus=cpus,
            variables={"HOME": scratch, "TMPDIR": scratch, "LANG": "C.UTF-8"},
            scratch=Path(scratch),
            landlock_abi=self.landlock_abi,
            readable=_real([*_SYSTEM, *installation.SOFTWARE]),
            hidden=_real(self.hidden),
            own=[],
            writable=_real([scratch]),
            private_shm_bytes=memory_bytes if self.has_namespaces else None,
            allows_network=self.allows_network,
        )

    def _try_out(self) -> None:
        with TemporaryFile(dir=self.scratch) as log:
            program = Program([str(installation.LAUNCHER), "--landlock-abi"], log, log)
            Launcher(program, self._least(sorted(os.sched_getaffinity(0)), 2**20)).wait()


def _real(paths: Iterable[str | Path]) -> list[Path]:
    return [Path(path) for path in dict.fromkeys(map(os.path.realpath, paths))]


def _not_public(folder: Path) -> Iterator[Path]:
    """What some Unix user may not read, such as keys that the node's own user may."""
    with suppress(OSError):
        for path in folder.iterdir():
            with suppress(OSError):
                mode = path.lstat().st_mode
                if not mode & stat.S_IROTH:
                    yield path
                elif stat.S_ISDIR(mode):
                    yield from _not_public(path)
