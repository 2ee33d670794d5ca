"""A private one-node Slurm, in a network namespace of its own. It needs root."""

import os
import secrets
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from e2e.harness import eventually

TUNING = "batch_sched_delay=0,sched_min_interval=0"
_PATH = f"{os.defpath}:/usr/sbin:/sbin"
_PROGRAMS = ("slurmctld", "slurmd", "sbatch", "munged", "ip")
# Without a second address, Slurm's look-ups of localhost fail.
_NETWORK = "ip link set lo up && ip address add 127.0.0.2/8 dev lo && echo up && exec sleep 1d"


def is_available() -> bool:
    return os.geteuid() == 0 and all(shutil.which(name, path=_PATH) for name in _PROGRAMS)


class Slurm:
    def __init__(self, folder: Path, namespace_pid: int) -> None:
        self.folder = folder
        self._enter = ["nsenter", f"--target={namespace_pid}", "--net"]
        self._environment = {"PATH": _PATH, "SLURM_CONF": str(folder / "slurm.conf")}

    def ask(self, *command: str) -> str:
        ended = subprocess.run([*self._enter, *command], env=self._environment, capture_output=True)
        return ended.stdout.decode().strip()

    def submit(self, script: str) -> None:
        assert self.ask("sbatch", "--parsable", "-c1", f"--chdir={self.folder}", "--wrap", script)

    def is_empty(self) -> bool:
        return not self.ask("squeue", "--noheader")

    @contextmanager
    def daemon(self, *command: str) -> Iterator[None]:
        with (self.folder / f"{command[0]}.log").open("wb") as log:
            line = [*self._enter, *command]
            with subprocess.Popen(line, env=self._environment, stdout=log, stderr=log) as process:
                try:
                    yield
                finally:
                    process.terminate()


@contextmanager
def running_slurm(folder: Path, cores: int, tuning: str = "") -> Iterator[Slurm]:
    key, socket = folder / "munge.key", folder / "munge.socket"
    key.touch(mode=0o600)
    key.write_bytes(secrets.token_bytes(128))
    settings = {
        "ClusterName": "bench",
        "SlurmctldHost": f"{os.uname().nodename.partition('.')[0]}(127.0.0.1)",
        "SlurmUser": "root",
        "AuthInfo": f"socket={socket}",
        "StateSaveLocation": folder / "state",
        "SlurmdSpoolDir": folder / "spool",
        "SlurmctldPidFile": folder / "slurmctld.pid",
        "SlurmdPidFile": folder / "slurmd.pid",
        "ProctrackType": "proctrack/linuxproc",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU",
        "SlurmdParameters": "config_overrides",
        **({"SchedulerParameters": tuning} if tuning else {}),
        "NodeName": f"n1 NodeAddr=127.0.0.1 CPUs={cores}",
        "PartitionName": "all Nodes=n1 Default=YES",
    }
    (folder / "slurm.conf").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
    with ExitStack() as stack:
        holder = stack.enter_context(
            subprocess.Popen(
                ["unshare", "--net", "sh", "-c", _NETWORK],
                env={"PATH": _PATH},
                stdout=subprocess.PIPE,
            )
        )
        stack.callback(holder.kill)
        assert holder.stdout.readline() == b"up\n"
        slurm = Slurm(folder, holder.pid)
        files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
        stack.enter_context(slurm.daemon("munged", "-F", "--force", f"--socket={socket}", *files))
        eventually(socket.exists, "munged")
        stack.enter_context(slurm.daemon("slurmctld", "-D"))
        stack.enter_context(slurm.daemon("slurmd", "-D", "-N", "n1"))
        eventually(lambda: slurm.ask("sinfo", "--noheader", "-o%T") == "idle", "Slurm's node", 60)
        yield slurm
