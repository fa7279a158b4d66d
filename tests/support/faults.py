"""Running a command that is killed, or loses its disk, at a counted point."""

# At a chosen step of a durable write, the process dies, or the kernel starts refusing
# every write to a file.
HOOK = """
import itertools, os, resource
steps = itertools.count(1)
def fault():
    if next(steps) != {step}:
        return
    if {kill}:
        os.kill(os.getpid(), 9)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
def around(function):
    def with_faults(*arguments):
        fault()
        result = function(*arguments)
        fault()
        return result
    return with_faults
os.fsync, os.link, os.replace = map(around, (os.fsync, os.link, os.replace))
from gatedeck.console.cli import main
main()
"""


def run_with_fault(space, fault, step, *arguments):
    """The exit code, or None when the fault cut the command short."""
    with space.spawn(
        *arguments, hook=HOOK.format(step=step, kill=fault == "kill")
    ) as process:
        stderr = process.communicate(timeout=120)[1]
    assert process.returncode in (-9, 0, 1, 2, 3), stderr
    assert "Traceback (most" not in stderr, stderr
    assert not space.status().problems
    return None if process.returncode in (-9, 2) else process.returncode
