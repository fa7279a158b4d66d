"""One cycle of the loop."""

from typing import Any

from ...base import clock
from ...base.errors import BadInput, Refused, Unchecked
from ...base.files.lines import ignore_error, read_rows
from ...base.files.read import read_object
from ...base.files.records import FORMAT
from ...base.files.write import to_json
from ...base.process import RUN_VARIABLE, CommandResult, fill, run_command
from ...base.progress import Inform
from ...base.text import number, one_line
from ...base.values import Object
from ...workspace.actor import Actor
from .. import rules
from ..actions import ledger_row
from ..gate.contract import Contract
from ..gate.edit import Edit, failed
from ..gate.oracle import measure
from ..gate.verdict import CHECKS, PATH_CHECKS, GateCheck, GateVerdict, judge
from ..readers.snapshots import Reading
from .guard import Guard
from .journal import LoopJournal
from .loop_git import PROPOSER, Worktree
from .recovery import cycle_label, finish_recording, set_aside

_REMEMBERED_REJECTIONS = 20


def require_clean(contract: Contract, cure: str = "commit or stash that first") -> None:
    if paths := contract.edit_paths():
        raise Refused(
            f"the working tree has uncommitted changes ({', '.join(paths[:5])}); {cure}"
        )


class CycleRunner:
    def __init__(
        self, contract: Contract, actor: Actor, journal: LoopJournal, inform: Inform
    ) -> None:
        self.contract, self.journal, self.inform = contract, journal, inform
        self.actor = actor
        self.number = journal.entry.cycles + 1
        self.tree, self.guard = (
            Worktree(contract.git, journal.folder),
            Guard(contract, journal.folder),
        )
        self.before = Reading(None, "")
        self.paths: list[str] = []
        self.description = ""

    def run(self) -> str:
        """Returns why the oracle misfired, or nothing."""
        contract, journal = self.contract, self.journal
        self.before = measure(contract, self.actor, journal.track)
        if self.before.value is None:
            self._record(status="couldnt_run")
            return self.before.misfire
        require_clean(
            contract, "if the oracle writes these files, add them to .gitignore"
        )
        unedited = Edit(contract, self.actor, [], self.before.value)
        earlier = read_object(unedited.measured[-1].path) if unedited.measured else {}
        first = (
            self.before.value
            if journal.entry.first_value is None
            else journal.entry.first_value
        )
        journal.note(
            step="editing",
            start=contract.commit,
            first_value=first,
            fingerprints=self.guard.take(),
        )

        outcome = self._propose()
        tampering = self._take_stock()
        edit = Edit(
            contract,
            self.actor,
            self.paths,
            self.before.value,
            enforce_scope=True,
            earlier_snapshot=earlier,
        )
        # Paths come first here, since an edited oracle must not be run and a real one may take half an hour.
        verdict = tampering or judge(edit, PATH_CHECKS)
        if verdict.failure:
            self._reject(verdict)
        elif outcome.failure:
            self._reject(
                self._fault("proposer_failed", f"the proposer {outcome.summary}")
            )
        elif not self.paths:
            self.inform(f"cycle {self.number}: the proposer changed nothing")
            self._record(after=self.before.value)
        else:
            return self._measure_and_gate(earlier)
        return ""

    def _brief(self) -> Object:
        contract, baseline = self.contract, self.contract.baseline
        shown = (
            "reason",
            "diagnostic",
            "description",
            "paths",
            "before_metric",
            "after_metric",
            "stash",
        )
        rejections = [
            {key: row.get(key) for key in shown}
            for _, row in read_rows(baseline.history_file, ignore_error)
            if row.get("verdict") == "reject"
        ]
        return {
            "format": FORMAT,
            "domain": contract.layout.domain,
            "loop_id": self.journal.entry.loop_id,
            "iteration": self.number,
            "metric": baseline.metric,
            "metric_polarity": baseline.polarity,
            "metric_value": self.before.value,
            "worst_item": self.before.worst_item,
            "worst_item_diagnostic": self.before.diagnostic,
            "allow_edit": baseline.allow_edit,
            "protected": contract.protected,
            "rejections": rejections[-_REMEMBERED_REJECTIONS:],
        }

    def _propose(self) -> CommandResult:
        contract, brief = self.contract, self._brief()
        values = {
            "domain": brief["domain"],
            "iteration": str(self.number),
            "worst_item": self.before.worst_item,
        }
        env = {
            f"GATEDECK_{name.upper()}": one_line(value)
            for name, value in values.items()
        }
        outcome = run_command(
            fill(contract.settings.propose or [], values),
            contract.workspace.root,
            contract.settings.propose_timeout_seconds,
            stdin=to_json(brief),
            env={
                **env,
                RUN_VARIABLE: self.journal.entry.loop_id,
                "GIT_COMMITTER_NAME": PROPOSER,
            },
            on_start=self.journal.track,
        )
        self.description = one_line(outcome.stdout.strip().rpartition("\n")[2], 72)
        return outcome

    def _fault(self, reason: str, diagnostic: str, **detail: Any) -> GateVerdict:
        finding = failed(diagnostic, **detail)
        return GateVerdict(
            Edit(self.contract, self.actor, self.paths, self.before.value),
            [(GateCheck("loop", reason, lambda _: finding), finding)],
        )

    def _take_stock(self) -> GateVerdict | None:
        """Find the edit's paths. Returns a rejection if the proposer touched what git does not watch."""
        contract, entry = self.contract, self.journal.entry
        elsewhere = contract.git.branch() != entry.branch
        tampered = self.guard.changed(entry.fingerprints)
        if self.tree.unslip(entry.start, entry.branch, cycle_label(self.journal)):
            self.inform(
                f"cycle {self.number}: the proposer committed by itself; that is undone and gated as an edit"
            )
        self.paths = contract.edit_paths()
        if tampered:
            diagnostic = f"the proposer tampered with {tampered[0]}, which is restored"
            return self._fault(
                "protected_path_modified", diagnostic, path=tampered[0], paths=tampered
            )
        if elsewhere:
            return self._fault(
                "out_of_scope",
                f"the proposer left {entry.branch}; check the branch that it went to",
            )
        return None

    def _measure_and_gate(self, earlier: Object) -> str:
        contract, start = self.contract, self.contract.commit
        measured_tree = self.tree.tree_of(start, self.paths)
        after = measure(contract, self.actor, self.journal.track)
        edit = Edit(
            contract,
            self.actor,
            self.paths,
            self.before.value,
            after.value,
            enforce_scope=True,
            earlier_snapshot=earlier,
        )
        misfire = after.misfire
        try:
            verdict = None if misfire else judge(edit, CHECKS)
        except (BadInput, Unchecked) as error:
            verdict, misfire = None, str(error)
        if verdict is None:
            self._reject(self._fault("oracle_misfire", misfire), status="couldnt_run")
            return misfire
        if (
            not verdict.failure
            and self.tree.tree_of(start, paths := contract.edit_paths())
            != measured_tree
        ):
            changed = ", ".join(sorted(set(paths) - set(self.paths))[:5]) or "the edit"
            verdict = self._fault(
                "out_of_scope",
                f"{changed} changed while the edit was measured; ignore outputs in git",
            )
        if verdict.failure:
            self._reject(verdict, after=after.value)
        else:
            self._accept(verdict, measured_tree)
        return ""

    def _accept(self, verdict: GateVerdict, tree: str) -> None:
        edit, entry = verdict.edit, self.journal.entry
        change = f"{self.contract.baseline.metric or 'metric'} {number(edit.before, 6)} → {number(edit.after, 6)}"
        message = (
            f"loop({entry.domain}): {self.description or change}\n\n{change}\nLoop: "
            f"{entry.loop_id}, cycle {self.number}"
        )
        commit = self.tree.make_commit(tree, [self.contract.commit], message)
        self._record(after=edit.after, commit=commit, verdict=verdict)
        self.inform(f"cycle {self.number}: kept as {commit[:7]}, {change}")

    def _reject(
        self, verdict: GateVerdict, after: float | None = None, status: str = "ok"
    ) -> None:
        reason = verdict.as_json()["reason"]
        stash = set_aside(self.contract, self.journal, f"rejected, {reason}")
        self._record(status=status, after=after, verdict=verdict, stash=stash)
        self.inform(f"cycle {self.number}: rejected, {reason}: {verdict.diagnostic}")

    def _record(
        self,
        *,
        status: str = "ok",
        after: float | None = None,
        commit: str = "",
        verdict: GateVerdict | None = None,
        stash: str = "",
    ) -> None:
        contract, entry = self.contract, self.journal.entry
        failure = verdict.failure if verdict else None
        row = ledger_row(
            entry.domain,
            contract.baseline,
            loop_id=entry.loop_id,
            iteration=self.number,
            status=status,
            before=self.before.value,
            after=after,
            passed=bool(commit),
            rejected_otherwise=bool(failure and failure[0].name != "metric"),
            worst_item=self.before.worst_item,
            artifact=", ".join(self.paths[:5]),
            commit=commit,
            plateau=rules.limits_for(
                contract.baseline, contract.settings
            ).plateau_threshold,
        )
        link = {
            "loop_id": entry.loop_id,
            "iteration": self.number,
            "description": self.description,
        }
        noted = verdict and {
            "timestamp": clock.iso(clock.now()),
            **verdict.as_json(),
            **link,
            "paths": self.paths[:50],
            "stash": stash or None,
        }
        self.journal.note(
            step="recording",
            start=contract.commit,
            commit=commit,
            row=row.as_json(),
            verdict=noted,
        )
        finish_recording(contract, self.journal)
