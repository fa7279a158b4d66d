"""One cycle: measure, propose, measure again, gate, and commit or stash the edit."""

from ...base.errors import BadInput, Unchecked
from ...base.files.read import read_object
from ...base.progress import Inform
from ...base.text import short_id
from ...base.values import Object
from ...workspace.actor import Actor
from .. import rules
from ..actions import ledger_row
from ..cycles_on_record import append_cycles
from ..gate.candidate import Candidate
from ..gate.contract import Contract
from ..gate.edit import Edit
from ..gate.oracle import OracleRun, measure
from ..gate.oracle_call import OracleCall
from ..gate.sequence import PROTECTED_PATHS, SCOPE
from ..gate.survey import take_candidate
from ..gate.verdict import GateVerdict, run_checks
from ..models import MISFIRE, PROPOSER_FAILED
from ..readers.snapshots import OracleReading
from .branch import LoopBranch
from .brief import make_brief, read_goal, read_verdicts
from .guard import TamperGuard, require_undoable
from .journal import LoopJournal
from .judging import (
    change_text,
    checks_for,
    commit_message,
    is_rejected_otherwise,
    judge_paths,
    loop_edit,
    loop_rejection,
    nested_repositories,
    rejection_for_a_change,
    verdict_row,
)
from .loop_git import LoopGit
from .proposer import Proposal, ProposerCall, run_proposer
from .readiness import describe_changed_data, require_clean, short_list
from .recording import finish_cycle
from .recovery import undo_edit


class RunStopped(Exception):
    """The run cannot go on, for the reason given. Nothing is left to undo."""


class CycleRunner:
    """Runs one cycle, which starts from the commit that `contract` was read from."""

    def __init__(
        self, contract: Contract, actor: Actor, journal: LoopJournal, inform: Inform
    ) -> None:
        self._contract = contract
        self._actor = actor
        self._journal = journal
        self._inform = inform
        self._number = journal.progress.cycle_number
        self._branch = LoopBranch(contract.git, journal.progress.branch)
        self._guard = TamperGuard(contract, journal.folder)

        # The rest changes as the cycle goes on. The candidate is the unedited code
        # until the proposer has ended, and from then on the edit.
        self._candidate = take_candidate(contract, pins="establish")
        # What the oracle said of the unedited code:
        self._before = OracleReading(value=None, misfire="")
        self._earlier_snapshot: Object = {}
        # How the proposer described its edit, and the guard's files that it changed:
        self._description = ""
        self._tampered: list[str] = []

    def run(self) -> str:
        """Run the cycle and record it. Returns why the oracle misfired, or ""."""
        require_clean(self._candidate)
        require_undoable(self._candidate)
        first_run = self._measure()
        self._before = first_run.reading
        if self._before.value is None:
            self._record(oracle_status="couldnt_run")
            return self._before.misfire
        self._prepare_for_edit(first_run.afterwards)

        proposal = self._propose()
        self._description = proposal.description
        verdict = self._collect_edit()
        if not verdict.passed:
            self._reject(verdict)
        elif proposal.failure:
            diagnostic = f"the proposer {proposal.failure}"
            self._reject(self._loop_rejection(PROPOSER_FAILED, diagnostic))
        elif not self._candidate.paths:
            self._report("the proposer changed nothing")
            self._record(after=self._before.value)
        else:
            return self._measure_and_gate()
        return ""

    def _prepare_for_edit(self, unedited: Candidate) -> None:
        """Write down how things stand, so that the edit can be compared and undone."""
        require_clean(
            unedited, "if the oracle writes these files, add them to .gitignore"
        )
        # Level the ledger, so that what it lacks later is this cycle's doing.
        append_cycles(self._contract.workspace, self._contract.domain)
        # Measuring the edit may overwrite this snapshot.
        snapshots = self._edit().measured_snapshots
        if snapshots:
            self._earlier_snapshot = read_object(snapshots[-1].path)
        first_value = self._journal.progress.first_value
        if first_value is None:
            first_value = self._before.value
        self._journal.update(
            step="editing",
            start=self._contract.commit,
            first_value=first_value,
            fingerprints=self._guard.take_fingerprints(unedited),
            editable=sorted(self._guard.names_of(unedited.editable_unseen())),
            proposed=None,
        )

    def _propose(self) -> Proposal:
        contract = self._contract
        journal = self._journal
        brief = make_brief(
            contract,
            journal.progress.loop_id,
            self._number,
            self._before,
            read_goal(contract),
            read_verdicts(contract),
        )
        call = ProposerCall(journal.folder, on_start=journal.remember_child)
        return run_proposer(contract, brief, call)

    def _stop_if_interfered_with(self) -> None:
        """End the run, touching nothing, if someone has moved the branch or left it."""
        interference = self._branch.interference(self._contract.commit)
        if not interference:
            return
        if self._journal.progress.step == "editing":
            paths = short_list(self._candidate.paths) or "whatever the proposer changed"
            interference += f"; the edit has no verdict and is left as it is ({paths})"
        raise RunStopped(interference)

    def _collect_edit(self) -> GateVerdict:
        """Find what the proposer changed, and judge whether it was allowed to."""
        progress = self._journal.progress
        self._stop_if_interfered_with()
        left_branch = not self._branch.is_checked_out()
        had_committed = self._branch.undo_proposer_commits(
            progress.start, progress.cycle_label
        )
        self._contract.git.run("reset", "--quiet")
        candidate = take_candidate(self._contract, keep_objects=True)
        nested = nested_repositories(candidate, self._candidate.submodules)
        self._candidate = candidate
        self._tampered = self._guard.changed_since(progress.fingerprints, candidate)
        self._journal.update(
            proposed={path: candidate.content.get(path, "") for path in candidate.paths}
        )
        if had_committed:
            self._report(
                "the proposer committed by itself; that is undone and gated as an edit"
            )

        editable = self._guard.names_of(candidate.editable_unseen())
        editable.update(progress.editable or ())
        forbidden = [name for name in self._tampered if name not in editable]
        if forbidden:
            return self._loop_rejection(
                PROTECTED_PATHS.reason,
                f"the proposer tampered with {forbidden[0]}",
                detail={"path": forbidden[0], "paths": forbidden},
            )
        if left_branch:
            return self._loop_rejection(
                SCOPE.reason,
                f"the proposer left {progress.branch}; "
                "check the branch that it went to",
            )
        return judge_paths(self._edit(), [*self._tampered, *nested])

    def _measure_and_gate(self) -> str:
        """Measure the edit, and keep it if it passes. Returns any misfire, or ""."""
        run = self._measure()
        after = run.reading
        if after.misfire:
            self._reject_as_unmeasured(after.misfire)
            return after.misfire
        checks = checks_for(self._contract.settings)
        try:
            verdict = run_checks(self._edit(after.value), checks)
        except (BadInput, Unchecked) as error:
            # For example, the oracle's value is on another scale than the baseline.
            self._reject_as_unmeasured(str(error))
            return str(error)

        changed = run.changed
        if verdict.passed and verdict.ran_commands and not changed:
            changed = take_candidate(self._contract).differences_from(self._candidate)
        if verdict.passed and changed:
            verdict = rejection_for_a_change(self._edit(), changed)
        if verdict.passed:
            self._keep(verdict)
        else:
            self._reject(verdict, after=after.value)
        return ""

    def _keep(self, verdict: GateVerdict) -> None:
        """Commit the edit on the loop's branch, and record the cycle."""
        progress = self._journal.progress
        edit = verdict.edit
        change = change_text(self._contract.baseline.metric, edit.before, edit.after)
        subject = self._description or change
        message = commit_message(
            progress.domain, subject, change, progress.loop_id, self._number
        )
        loop_git = LoopGit(self._contract.git, self._journal.folder)
        parents = [self._contract.commit]
        commit = loop_git.write_commit(self._candidate.tree, parents, message)
        self._stop_if_interfered_with()
        self._record(after=verdict.edit.after, commit=commit, verdict=verdict)
        if not self._branch.contains(commit):
            raise RunStopped(f"someone moved or left {progress.branch}")
        self._report(f"kept as {short_id(commit)}, {change}")

    def _reject(
        self,
        verdict: GateVerdict,
        after: float | None = None,
        oracle_status: str = "ok",
    ) -> None:
        """Stash the edit, and record the cycle."""
        why = f"rejected, {verdict.reason}"
        self._stop_if_interfered_with()
        self._report(f"{why}: {verdict.diagnostic}")
        stash = undo_edit(
            self._contract, self._journal, why, self._tampered, self._inform
        )
        self._record(
            oracle_status=oracle_status, after=after, verdict=verdict, stash=stash
        )
        if verdict.reason == PROTECTED_PATHS.reason:
            # A data set has no copy to be put back from.
            undone = take_candidate(self._contract)
            if undone.pins.changed:
                raise RunStopped(describe_changed_data(undone))

    def _reject_as_unmeasured(self, misfire: str) -> None:
        verdict = self._loop_rejection(MISFIRE, misfire)
        self._reject(verdict, oracle_status="couldnt_run")

    def _record(
        self,
        *,
        oracle_status: str = "ok",
        after: float | None = None,
        commit: str = "",
        verdict: GateVerdict | None = None,
        stash: str = "",
    ) -> None:
        """Fix the cycle's outcome in the journal, and only then carry it out."""
        contract = self._contract
        loop_id = self._journal.progress.loop_id
        limits = rules.limits_for(contract.baseline, contract.settings)
        row = ledger_row(
            contract.domain,
            contract.baseline,
            loop_id=loop_id,
            iteration=self._number,
            status=oracle_status,
            before=self._before.value,
            after=after,
            passed=bool(commit),
            rejected_otherwise=is_rejected_otherwise(verdict),
            worst_item=self._before.worst_item,
            artifact=short_list(self._candidate.paths),
            commit=commit,
            plateau=limits.plateau_threshold,
        )
        for_history = None
        if verdict:
            for_history = verdict_row(verdict, loop_id, self._number, self._description)
            for_history["stash"] = stash or None
        self._journal.update(
            step="recording",
            start=contract.commit,
            commit=commit,
            row=row.as_json(),
            verdict=for_history,
        )
        finish_cycle(contract, self._journal)

    def _measure(self) -> OracleRun:
        call = OracleCall(on_start=self._journal.remember_child)
        run = measure(self._candidate, self._actor, call)
        self._stop_if_interfered_with()
        return run

    def _edit(self, after: float | None = None) -> Edit:
        """The edit as far as it is known, for the gate's checks."""
        return loop_edit(
            self._candidate,
            self._actor,
            self._before.value,
            after,
            self._earlier_snapshot,
        )

    def _loop_rejection(
        self, reason: str, diagnostic: str, detail: Object | None = None
    ) -> GateVerdict:
        return loop_rejection(self._edit(), reason, diagnostic, detail)

    def _report(self, message: str) -> None:
        self._inform(f"cycle {self._number}: {message}")
