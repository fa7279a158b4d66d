"""A real one-node Slurm without accounting, on 127.0.0.1 and in a temporary folder."""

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
SlurmctldPort={controller_port}
SlurmdPort={node_port}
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
GPUS = """\
Name=gpu File=/dev/null
Name=gpu File=/dev/zero
Name=gpu File=/dev/full
Name=gpu File=/dev/random
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Cluster:
    """Slurm's daemons, which run in the foreground as children of the test."""

    def __init__(self, home):
        self.home = home
        self.daemons = {}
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
        """Run one of Slurm's commands, and return what it printed."""
        result = subprocess.run(
            command, env=self.env, capture_output=True, text=True, cwd=self.home
        )
        return result.stdout

    def is_idle(self):
        return "idle" in self.ask("sinfo", "--noheader", "--format=%T").split()

    def job_names(self):
        """The name of every job that Slurm remembers, ended or not."""
        return self.ask("squeue", "--noheader", "--states=all", "--format=%j").split()

    def drain(self):
        """Cancel all jobs, and wait until the queue is empty."""
        self.ask("scancel", "--user", getpass.getuser())
        wait_for(lambda: not self.ask("squeue", "--noheader"))


def write_config(home):
    config = CONFIG.format(
        home=home,
        host=socket.gethostname().partition(".")[0],
        controller_port=free_port(),
        node_port=free_port(),
        user=getpass.getuser(),
    )
    (home / "slurm.conf").write_text(config)
    (home / "gres.conf").write_text(GPUS)
    (home / "munge.key").write_bytes(os.urandom(128))
    (home / "munge.key").chmod(0o600)


def start_munge(cluster):
    """Start the service with which Slurm's daemons authenticate each other."""
    home = cluster.home
    cluster.start(
        "munged",
        "--foreground",
        "--force",
        f"--socket={home}/munge.socket",
        f"--key-file={home}/munge.key",
        f"--pid-file={home}/munge.pid",
        f"--seed-file={home}/munge.seed",
    )
    wait_for((home / "munge.socket").exists)


@contextmanager
def running_cluster():
    """Yield a Cluster that is ready for jobs, and stop its daemons afterwards."""
    with tempfile.TemporaryDirectory(prefix="slurm-") as folder:
        home = Path(folder)
        home.chmod(0o755)
        write_config(home)
        cluster = Cluster(home)
        try:
            start_munge(cluster)
            cluster.start("slurmctld", "-D")
            cluster.start("slurmd", "-D", "-N", "node1")
            wait_for(cluster.is_idle)
            yield cluster
        finally:
            for name in reversed(list(cluster.daemons)):
                cluster.stop(name)
