"""One edit of an agent's: measuring it, gating it, and committing or stashing it."""

from dataclasses import replace

from ...base.errors import BadInput, Refused, Unchecked
from ...base.files.read import read_object
from ...base.progress import Inform
from ...base.text import short_id
from ...base.values import Object, digest
from ...workspace.actor import Actor
from ..actions import ledger_row
from ..confirm.rules import gain_of
from ..gate.before import ValueBefore
from ..gate.candidate import Candidate
from ..gate.contract import Contract
from ..gate.edit import Edit
from ..gate.globs import first_match
from ..gate.oracle import measure
from ..gate.oracle_call import OracleCall
from ..gate.survey import take_candidate
from ..gate.verdict import GateVerdict, run_checks
from ..models import MISFIRE, NO_CHANGE, NOT_CONFIRMED, LedgerRow
from ..readers.snapshots import OracleReading
from ..runner import judging
from ..runner.branch import LoopBranch
from ..runner.guard import TamperGuard
from ..runner.journal import LoopJournal
from ..runner.loop_git import LoopGit
from ..runner.readiness import short_list
from ..runner.recording import finish_cycle
from ..runner.recovery import undo_edit
from ..search.journal import try_log
from ..search.rules import absurdity, tie_threshold
from .brief import rejection_summary
from .models import MeasuredBase
from .parking import parked
from .retesting import doubt_about_gain
from .standing import measured_value, recorded_value
from .storage import StepStorage


def _changed_meanwhile(changed: list[str]) -> Unchecked:
    return Unchecked(
        f"{short_list(changed)} changed while the code was measured, so there is no "
        "verdict; step again, or if the oracle writes that, have git ignore it"
    )


class StepJudge:
    """Takes the edit in the work tree to its verdict, and records that."""

    def __init__(
        self,
        candidate: Candidate,
        actor: Actor,
        storage: StepStorage,
        journal: LoopJournal,
        description: str,
        inform: Inform,
    ) -> None:
        self._actor = actor
        self._storage = storage
        self._journal = journal
        self._description = description
        self._inform = inform
        progress = journal.progress
        self._branch = LoopBranch(candidate.contract.git, progress.branch)
        workspace = candidate.contract.workspace
        self._log = try_log(workspace, progress.loop_id, progress.cycle_number)

        # The rest changes as the step goes on.
        self._candidate = candidate
        self._before: ValueBefore | None = None
        self._reading = OracleReading(value=None, misfire="")
        self._earlier_snapshot: Object | None = None

    @property
    def _contract(self) -> Contract:
        return self._candidate.contract

    def run(self) -> tuple[Object, str]:
        """Returns the verdict's row in the history, and a line that sums it up."""
        self._note_how_things_stand()
        verdict = self._judge() if self._candidate.paths else self._judge_no_edit()
        self._require_branch_unmoved()
        return self._keep(verdict) if verdict.passed else self._reject(verdict)

    def _note_how_things_stand(self) -> None:
        """So that what measuring an edit writes can be undone along with it."""
        guard = TamperGuard(self._contract, self._journal.folder)
        self._journal.update(
            fingerprints=guard.take_fingerprints(self._candidate, with_records=False),
            proposed=dict.fromkeys(self._candidate.paths, ""),
        )

    # Judging.

    def _judge_no_edit(self) -> GateVerdict:
        value = self._measure_unedited()
        if value is None:
            return self._rejection(MISFIRE, self._reading.misfire)
        diagnostic = f"there is no edit, and the code as it is measures {value:.7g}"
        return self._rejection(NO_CHANGE, diagnostic)

    def _measure_unedited(self) -> float | None:
        """Take the value that later edits must beat."""
        changed = self._measure()
        if changed:
            raise _changed_meanwhile(changed)
        value = self._reading.value
        if value is not None:
            self._remember_as_base(self._contract.commit, value)
            self._before = measured_value(self._contract, self._storage.memory)
        return value

    def _measure_without_edit(self) -> ValueBefore:
        self._inform("measuring the code without the edit first")
        try:
            with parked(self._candidate, self._storage):
                self._candidate = take_candidate(self._contract)
                self._measure_unedited()
        finally:
            self._candidate = take_candidate(self._contract, keep_objects=True)
        self._note_how_things_stand()
        if self._before is None:
            raise Unchecked(
                f"there is no value to beat: on the unedited code, "
                f"{self._reading.misfire}. Tell the operator"
            )
        return self._before

    def _judge(self) -> GateVerdict:
        self._before = self._known_value()
        nested = judging.nested_repositories(self._candidate, submodules=[])
        verdict = judging.judge_paths(self._edit(), nested)
        if not verdict.passed:
            # It is not worth a measurement, but its row should say what stands.
            self._before = self._before or recorded_value(self._contract)
            return replace(verdict, edit=self._edit())
        before = self._before or self._measure_without_edit()

        self._read_earlier_snapshot()
        changed = self._measure()
        if changed:
            return self._rejection_for_a_change(changed)
        value = self._reading.value
        if value is None:
            return self._rejection_as_unmeasured(self._reading.misfire)
        settings = self._contract.settings
        absurd = absurdity(value, before.value) if settings.is_search else ""
        if absurd:
            return self._rejection_as_unmeasured(absurd)

        verdict = self._run_checks()
        if verdict.passed and settings.keep_rule == "confirmed":
            gain = gain_of(before.value, value, self._contract.baseline.polarity)
            folder = self._journal.folder
            doubt = doubt_about_gain(self._contract, folder, self._commit(), gain)
            if doubt:
                return self._rejection(NOT_CONFIRMED, doubt)
        return verdict

    def _known_value(self) -> ValueBefore | None:
        """The base's value, unless the code or the data has changed since."""
        memory = self._storage.memory
        if memory.base and memory.base.data == digest(self._candidate.pins.digests):
            return measured_value(self._contract, memory)
        return None

    def _read_earlier_snapshot(self) -> None:
        """Keep the snapshot that measuring may overwrite, unless it is of the edit."""
        edit = self._edit()
        if not self._contract.settings.partitions or not edit.measured_snapshots:
            return
        if edit.fresh_snapshot is None:
            self._earlier_snapshot = read_object(edit.measured_snapshots[-1].path)

    def _measure(self) -> list[str]:
        """Run the oracle. Returns what changed meanwhile, other than its outputs."""
        self._contract.workspace.hide_runs_from_git()
        call = OracleCall(log=self._log, on_start=self._journal.remember_child)
        run = measure(self._candidate, self._actor, call)
        self._reading = run.reading
        return self._set_outputs_apart(run.changed)

    def _rejection_for_a_change(self, changed: list[str]) -> GateVerdict:
        """Raises if the agent itself may have gone on editing."""
        contract = self._contract
        if all(
            first_match(path, contract.baseline.allow_edit)
            and not contract.protecting_glob(path)
            for path in changed
        ):
            raise _changed_meanwhile(changed)
        return judging.rejection_for_a_change(self._edit(), changed)

    def _set_outputs_apart(self, changed: list[str]) -> list[str]:
        """Leave a command's outputs out of the edit from now on. Returns the rest."""
        outputs = self._storage.note_outputs(self._contract, changed)
        if outputs:
            contract = self._storage.for_judging(self._contract)
            self._candidate = replace(self._candidate, contract=contract)
        return [path for path in changed if path not in outputs]

    def _run_checks(self) -> GateVerdict:
        checks = judging.checks_for(self._contract.settings)
        try:
            verdict = run_checks(self._edit(), checks)
        except (BadInput, Unchecked) as error:
            # For example, the oracle's value is on another scale than the baseline.
            return self._rejection_as_unmeasured(str(error))
        if not verdict.ran_commands:
            return verdict
        differences = take_candidate(self._contract).differences_from(self._candidate)
        changed = self._set_outputs_apart(differences)
        if changed and verdict.passed:
            return self._rejection_for_a_change(changed)
        return verdict

    def _edit(self) -> Edit:
        after = self._reading.value
        edit = judging.loop_edit(self._candidate, self._actor, None, after, {})
        return replace(
            edit, known_before=self._before, earlier_snapshot=self._earlier_snapshot
        )

    def _rejection(self, reason: str, diagnostic: str) -> GateVerdict:
        return judging.loop_rejection(self._edit(), reason, diagnostic)

    def _rejection_as_unmeasured(self, misfire: str) -> GateVerdict:
        self._reading = replace(self._reading, value=None, misfire=misfire)
        return self._rejection(MISFIRE, misfire)

    # Carrying the verdict out.

    def _require_branch_unmoved(self) -> None:
        interference = self._branch.interference(self._contract.commit)
        if interference:
            raise Refused(f"{interference}; the edit has no verdict, and is as it was")

    def _commit(self, change: str = "") -> str:
        """Store the edit as a commit on the base. No branch moves."""
        progress = self._journal.progress
        message = judging.commit_message(
            progress.domain,
            self._description,
            change,
            progress.loop_id,
            progress.cycle_number,
        )
        loop_git = LoopGit(self._contract.git, self._journal.folder)
        parents = [self._contract.commit]
        return loop_git.write_commit(self._candidate.tree, parents, message)

    def _keep(self, verdict: GateVerdict) -> tuple[Object, str]:
        edit = verdict.edit
        metric = self._contract.baseline.metric
        change = judging.change_text(metric, edit.before, edit.after)
        commit = self._commit(change)
        row = self._record(verdict, commit=commit)
        if not self._branch.contains(commit):
            self._journal.update(commit="")
            raise Refused(f"someone moved or left {self._branch.name}; step again")
        self._remember_as_base(commit, edit.after)
        return row, f"kept as {short_id(commit)}, {change}"

    def _reject(self, verdict: GateVerdict) -> tuple[Object, str]:
        stash = ""
        if self._candidate.paths:
            why = f"rejected, {verdict.reason}"
            stash = undo_edit(self._contract, self._journal, why, [], self._inform)
        return self._record(verdict, stash=stash), rejection_summary(verdict, stash)

    def _ledger_row(self, verdict: GateVerdict, commit: str) -> LedgerRow:
        contract = self._contract
        progress = self._journal.progress
        return ledger_row(
            contract.domain,
            contract.baseline,
            loop_id=progress.loop_id,
            iteration=progress.cycle_number,
            status="couldnt_run" if verdict.reason == MISFIRE else "ok",
            before=self._before.value if self._before else None,
            after=self._reading.value,
            passed=verdict.passed,
            rejected_otherwise=judging.is_rejected_otherwise(verdict),
            worst_item=self._storage.memory.worst_item,
            artifact=short_list(self._candidate.paths),
            commit=commit,
            plateau=tie_threshold(contract.baseline, contract.settings),
        )

    def _history_row(self, verdict: GateVerdict, commit: str, stash: str) -> Object:
        progress = self._journal.progress
        row = judging.verdict_row(
            verdict, progress.loop_id, progress.cycle_number, self._description
        )
        log = self._contract.workspace.relative(self._log)
        return row | {
            "after_metric": self._reading.value,
            "branch": progress.branch,
            "commit": commit or None,
            "stash": stash or None,
            "output": self._reading.output or verdict.detail.get("output", ""),
            "log": log if self._log.exists() else None,
            "numbers": self._reading.numbers,
        }

    def _record(
        self, verdict: GateVerdict, commit: str = "", stash: str = ""
    ) -> Object:
        """Fix the outcome in the journal, and only then carry it out."""
        cycle = self._ledger_row(verdict, commit)
        row = self._history_row(verdict, commit, stash)
        first_value = self._journal.progress.first_value
        self._journal.update(
            step="recording",
            commit=commit,
            row=cycle.as_json(),
            verdict=row,
            first_value=cycle.metric_before if first_value is None else first_value,
        )
        finish_cycle(self._contract, self._journal)
        return row

    def _remember_as_base(self, commit: str, value: float) -> None:
        data = digest(self._candidate.pins.digests)
        self._storage.remember(
            base=MeasuredBase(commit=commit, value=value, data=data),
            worst_item=self._reading.worst_item,
            worst_item_diagnostic=self._reading.diagnostic,
        )
