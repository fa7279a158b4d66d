"""A real one-node Slurm without accounting, run in the foreground from a temporary folder on 127.0.0.1."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from helpers import wait_for

CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmdParameters=config_overrides
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=950
SchedulerParameters=sched_interval=1,batch_sched_delay=0
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=task=1
JobAcctGatherParams=OverMemoryKill
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
MessageTimeout=3
KillWait=5
ReturnToService=2
GresTypes=gpu
NodeName=node1 NodeHostname={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=4000 Gres=gpu:4
PartitionName=main Nodes=node1 Default=YES PriorityTier=1
PartitionName=urgent Nodes=node1 PriorityTier=2 PreemptMode=OFF
"""
# Slurm only needs a device file to hand out for each GPU.
GPUS = "".join(
    f"Name=gpu File=/dev/{name}\n" for name in ("null", "zero", "full", "random")
)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Cluster:
    def __init__(self, home):
        self.home, self.daemons = home, {}
        self.env = os.environ | {"SLURM_CONF": str(home / "slurm.conf")}

    def start(self, name, *arguments):
        program = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
        assert program, f"{name} is missing; `make test-integration` installs it"
        with (self.home / f"{name}.out").open("a") as log:
            self.daemons[name] = subprocess.Popen(
                [program, *arguments],
                env=self.env,
                stdout=log,
                stderr=log,
                cwd=self.home,
            )

    def stop(self, name):
        daemon = self.daemons.pop(name)
        daemon.terminate()
        daemon.wait(60)

    def ask(self, *command):
        return subprocess.run(
            command, env=self.env, capture_output=True, text=True, cwd=self.home
        ).stdout

    def job_names(self):
        return self.ask("squeue", "--noheader", "--states=all", "--format=%j").split()

    def drain(self):
        self.ask("scancel", "--user", getpass.getuser())
        wait_for(lambda: not self.ask("squeue", "--noheader"))


@contextmanager
def running_cluster():
    with tempfile.TemporaryDirectory(prefix="slurm-") as folder:
        home, host = Path(folder), socket.gethostname().partition(".")[0]
        home.chmod(0o755)
        ports = free_port(), free_port()
        (home / "slurm.conf").write_text(
            CONFIG.format(home=home, host=host, ports=ports, user=getpass.getuser())
        )
        (home / "gres.conf").write_text(GPUS)
        (home / "munge.key").write_bytes(os.urandom(128))
        (home / "munge.key").chmod(0o600)
        cluster = Cluster(home)
        try:
            files = (
                f"--{name}-file={home}/munge.{name}" for name in ("key", "pid", "seed")
            )
            cluster.start(
                "munged",
                "--foreground",
                "--force",
                f"--socket={home}/munge.socket",
                *files,
            )
            wait_for((home / "munge.socket").exists)
            cluster.start("slurmctld", "-D")
            cluster.start("slurmd", "-D", "-N", "node1")
            wait_for(
                lambda: (
                    "idle" in cluster.ask("sinfo", "--noheader", "--format=%T").split()
                )
            )
            yield cluster
        finally:
            for name in reversed(list(cluster.daemons)):
                cluster.stop(name)
