"""Builders for real workspaces, and ways to run the real command in them."""

import io
import json
import os
import subprocess
import sys
import time
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from gatedeck.console import cli
from gatedeck.core.base.process import gatedeck_command
from gatedeck.core.operations.status import collect
from gatedeck.core.workspace.actor import Actor
from gatedeck.core.workspace.roots import Workspace

PROJECT = Path(__file__).resolve().parents[2]
REAL = PROJECT.parent / "shared" / "real"
needs_real = pytest.mark.skipif(
    not REAL.is_dir(), reason="other people's files (../shared/real) are not here"
)
HOSTILE = "[/a/b] [PASS] \x1b[31m\x1b]0;x\x07 'q' \"d\" | ../up; $(x) =1+1"


OPERATOR = Actor("operator", user="tester", host="test-host")
AGENT = replace(OPERATOR, role="agent")
VIEWER = replace(OPERATOR, read_only=True)


def wait_for(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Space:
    """A workspace in a temporary folder."""

    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(exist_ok=True)
        self.workspace = Workspace(self.root)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def append(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        with (self.root / name).open("a") as handle:
            handle.write(text)

    def read(self, name):
        return (self.root / name).read_text()

    def load(self, name):
        return json.loads(self.read(name))

    def rows(self, name):
        if not self.exists(name):
            return []
        return [json.loads(line) for line in self.read(name).splitlines()]

    def exists(self, name):
        return (self.root / name).exists()

    def run(self, *arguments):
        """Run the command in this process, which spares its start-up time."""
        out = io.StringIO()
        err = io.StringIO()
        argv = sys.argv
        sys.argv = ["gatedeck", "-C", str(self.root), *map(str, arguments)]
        try:
            with chdir(self.root), redirect_stdout(out), redirect_stderr(err):
                code = cli.run()
        finally:
            sys.argv = argv
        assert code != 4, Path(err.getvalue().split()[-1]).read_text()
        return Result(code, out.getvalue(), err.getvalue())

    @contextmanager
    def spawn(self, *arguments, hook=None, **options):
        """Run the command as a process, which is killed if the test leaves it running.

        `hook` is Python source that takes the place of its main module.
        """
        command = gatedeck_command("-C", str(self.root), *map(str, arguments))
        if hook:
            command = [sys.executable, "-P", "-c", hook, *command[4:]]
        pipes = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
        }
        with subprocess.Popen(
            command, text=True, start_new_session=True, **{**pipes, **options}
        ) as process:
            try:
                yield process
            finally:
                kill(process)

    def status(self):
        return collect(self.workspace)

    def pending(self, kind=None):
        """The newest checkpoint that waits, of this kind if one is given."""
        for checkpoint in self.status().checkpoints:
            if checkpoint.state == "pending" and kind in (
                None,
                checkpoint.request.kind,
            ):
                return checkpoint
        return None

    def git(self, *arguments):
        done = subprocess.run(
            ["git", *arguments],
            cwd=self.root,
            capture_output=True,
            text=True,
            check=True,
        )
        return done.stdout.strip()

    def commit(self, message="work"):
        if not self.exists(".git"):
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def contents(self):
        return {
            path: (path.lstat().st_mtime_ns, path.lstat().st_size)
            for path in self.root.rglob("*")
        }

    def tick(self):
        """Wait for the file system's clock, so that the next write is a newer one."""
        probe = self.root.parent / "tick"
        probe.touch()
        began = probe.stat().st_ctime_ns
        wait_for(lambda: probe.touch() or probe.stat().st_ctime_ns > began)


def kill(process):
    if process.poll() is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, 9)
        process.wait()


def baseline(
    value=0.9,
    threshold=0.02,
    metric="score",
    lower=False,
    protected=(),
    allow=("src/**",),
):
    return {
        "metric": metric,
        "primary_baseline": value,
        **({"metric_polarity": "lower-is-better"} if lower else {}),
        "_harness": {"rollback_metadata": {"regression_threshold": threshold}},
        "scope_boundary": {"allow_edit": list(allow), "protected": list(protected)},
    }


def ledger_line(number, before=0.5, after=0.6, verdict="improved", **more):
    row = {
        "loop_id": "d-1",
        "domain": "d",
        "iteration": number,
        "ts": "2026-06-15T18:30:00Z",
        "oracle_status": "ok",
        "metric_name": "score",
        "metric_before": before,
        "metric_after": after,
        "metric_delta": None if after is None else round(after - before, 6),
        "verdict": verdict,
        "worst_item": "item",
        "artifact_edited": f"src/edit{number}.py",
        "commit_sha": "",
        "roundtrip_passed": verdict == "improved",
    }
    return json.dumps(row | more) + "\n"


def foreign_claim(
    space, name="C1_first", main="pass", variants=(), audit="pass", verdict="supported"
):
    """A claim as another tool writes it. `variants` has each one's verdict.json."""
    for folder, word in (
        ("main_experiment_audit", main),
        ("variant_audit", audit if variants else None),
    ):
        if word:
            space.write(
                f"verify/{name}/{folder}/EXPERIMENT_AUDIT.json",
                {"overall_verdict": word},
            )
            space.write(
                f"verify/{name}/{folder}/MECHANISM_AUDIT.json",
                {"overall_verdict": "n/a"},
            )
    for index, judgment in enumerate(variants):
        space.write(
            f"verify/{name}/variants/model-swap-{index}/result.json",
            {"accuracy": 0.123456789012, "main_accuracy": 0.5},
        )
        if judgment is not None:
            space.write(
                f"verify/{name}/variants/model-swap-{index}/verdict.json",
                {"main_experiment_verdict": verdict} | judgment,
            )


def claim_judged_in_prose(space):
    """A finished claim that is reported as PASS, whose one variant has no JSON verdict."""
    foreign_claim(space, variants=[{"finding": "the gain is still there"}])
    space.write("refine-logs/main-experiment-verdicts.json", {"C1": "supported"})
    text = "State: PASS\n\nmodel-swap-0 is consistent with the main experiment.\n"
    space.write("verify/C1_first/ROBUSTNESS.md", text)
