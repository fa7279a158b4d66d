"""One cycle: measure, propose, measure again, gate, and commit or stash the edit."""

from ...base.errors import BadInput, Refused, Unchecked
from ...base.files.read import read_object
from ...base.progress import Inform
from ...base.text import number
from ...base.values import Object
from ...workspace.actor import Actor
from .. import rules
from ..actions import ledger_row
from ..gate.actions import history_row
from ..gate.contract import Contract
from ..gate.edit import Edit
from ..gate.models import failed
from ..gate.oracle import measure
from ..gate.sequence import ALL_CHECKS, METRIC, PROTECTED_PATHS, SCOPE
from ..gate.verdict import GateCheck, GateVerdict, run_checks
from ..readers.snapshots import OracleReading
from .guard import TamperGuard
from .journal import LoopJournal
from .loop_git import LoopGit, short_id
from .proposer import description_of, run_proposer
from .recording import finish_cycle
from .recovery import stash_edit

# An edit may touch thousands of paths, so messages and rows name only the first.
_PATHS_IN_SHORT_LIST = 5
_PATHS_IN_HISTORY = 50
_METRIC_DIGITS = 6


def _short_list(paths: list[str]) -> str:
    """The first few paths, for a message or a ledger row."""
    return ", ".join(paths[:_PATHS_IN_SHORT_LIST])


def require_clean(contract: Contract, cure: str = "commit or stash that first") -> None:
    """Refuse a work tree with changes, which would be taken for the proposer's."""
    paths = contract.edited_paths()
    if paths:
        raise Refused(
            f"the working tree has uncommitted changes ({_short_list(paths)}); {cure}"
        )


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
        self._loop_git = LoopGit(contract.git, journal.folder)
        self._guard = TamperGuard(contract, journal.folder)

        # The rest is filled in as the cycle goes on. First, what the oracle said of
        # the unedited code:
        self._before = OracleReading(value=None, misfire="")
        self._earlier_snapshot: Object = {}
        # Then what the proposer changed, and how it described that:
        self._paths: list[str] = []
        self._description = ""

    def run(self) -> str:
        """Run the cycle and record it. Returns why the oracle misfired, or ""."""
        self._before = self._measure()
        if self._before.value is None:
            self._record(oracle_status="couldnt_run")
            return self._before.misfire
        self._prepare_for_edit()

        proposal = run_proposer(self._contract, self._journal, self._before)
        self._description = description_of(proposal)
        verdict = self._collect_edit()
        if not verdict.passed:
            self._reject(verdict)
        elif proposal.failure:
            diagnostic = f"the proposer {proposal.summary}"
            self._reject(self._loop_rejection("proposer_failed", diagnostic))
        elif not self._paths:
            self._report("the proposer changed nothing")
            self._record(after=self._before.value)
        else:
            return self._measure_and_gate()
        return ""

    def _prepare_for_edit(self) -> None:
        """Write down how things stand, so that the edit can be compared and undone."""
        require_clean(
            self._contract, "if the oracle writes these files, add them to .gitignore"
        )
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
            fingerprints=self._guard.take_fingerprints(),
        )

    def _collect_edit(self) -> GateVerdict:
        """Find what the proposer changed, and judge whether it was allowed to.

        This comes before measuring, since an edited oracle must not be run, and a
        real one may take half an hour.
        """
        progress = self._journal.progress
        left_branch = self._contract.git.branch() != progress.branch
        tampered = self._guard.changed_since(progress.fingerprints)
        had_committed = self._loop_git.undo_proposer_commits(
            progress.start, progress.branch, progress.cycle_label
        )
        if had_committed:
            self._report(
                "the proposer committed by itself; that is undone and gated as an edit"
            )
        self._paths = self._contract.edited_paths()

        if tampered:
            return self._loop_rejection(
                PROTECTED_PATHS.reason,
                f"the proposer tampered with {tampered[0]}, which is restored",
                detail={"path": tampered[0], "paths": tampered},
            )
        if left_branch:
            return self._loop_rejection(
                SCOPE.reason,
                f"the proposer left {progress.branch}; "
                "check the branch that it went to",
            )
        return run_checks(self._edit(), [PROTECTED_PATHS, SCOPE])

    def _measure_and_gate(self) -> str:
        """Measure the edit, and keep it if it passes. Returns any misfire, or ""."""
        measured_tree = self._loop_git.write_tree(self._contract.commit, self._paths)
        after = self._measure()
        if after.misfire:
            self._reject_as_unmeasured(after.misfire)
            return after.misfire
        try:
            verdict = run_checks(self._edit(after.value), ALL_CHECKS)
        except (BadInput, Unchecked) as error:
            # For example, the oracle's value is on another scale than the baseline.
            self._reject_as_unmeasured(str(error))
            return str(error)

        if verdict.passed:
            verdict = self._rejection_if_changed_since(measured_tree) or verdict
        if verdict.passed:
            self._keep(verdict, measured_tree)
        else:
            self._reject(verdict, after=after.value)
        return ""

    def _rejection_if_changed_since(self, measured_tree: str) -> GateVerdict | None:
        """A rejection if the work tree is no longer exactly what was measured."""
        paths_now = self._contract.edited_paths()
        if self._loop_git.write_tree(self._contract.commit, paths_now) == measured_tree:
            return None
        new_paths = sorted(set(paths_now) - set(self._paths))
        culprit = _short_list(new_paths) or "the edit"
        return self._loop_rejection(
            SCOPE.reason,
            f"{culprit} changed while the edit was measured; ignore outputs in git",
        )

    def _keep(self, verdict: GateVerdict, tree: str) -> None:
        """Commit the edit on the loop's branch, and record the cycle."""
        progress = self._journal.progress
        metric = self._contract.baseline.metric or "metric"
        before = number(verdict.edit.before, _METRIC_DIGITS)
        after = number(verdict.edit.after, _METRIC_DIGITS)
        change = f"{metric} {before} → {after}"
        message = (
            f"loop({progress.domain}): {self._description or change}\n\n"
            f"{change}\n"
            f"Loop: {progress.loop_id}, cycle {self._number}"
        )
        commit = self._loop_git.write_commit(tree, [self._contract.commit], message)
        self._record(after=verdict.edit.after, commit=commit, verdict=verdict)
        self._report(f"kept as {short_id(commit)}, {change}")

    def _reject(
        self,
        verdict: GateVerdict,
        after: float | None = None,
        oracle_status: str = "ok",
    ) -> None:
        """Stash the edit, and record the cycle."""
        why = f"rejected, {verdict.reason}"
        stash = stash_edit(self._contract, self._journal, why)
        self._record(
            oracle_status=oracle_status, after=after, verdict=verdict, stash=stash
        )
        self._report(f"{why}: {verdict.diagnostic}")

    def _reject_as_unmeasured(self, misfire: str) -> None:
        verdict = self._loop_rejection("oracle_misfire", misfire)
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
        failed_check = verdict.failed_check if verdict else None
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
            rejected_otherwise=failed_check not in (None, METRIC),
            worst_item=self._before.worst_item,
            artifact=_short_list(self._paths),
            commit=commit,
            plateau=limits.plateau_threshold,
        )
        verdict_row = None
        if verdict:
            verdict_row = {
                **history_row(verdict),
                "loop_id": loop_id,
                "iteration": self._number,
                "description": self._description,
                "paths": self._paths[:_PATHS_IN_HISTORY],
                "stash": stash or None,
            }
        self._journal.update(
            step="recording",
            start=contract.commit,
            commit=commit,
            row=row.as_json(),
            verdict=verdict_row,
        )
        finish_cycle(contract, self._journal)

    def _measure(self) -> OracleReading:
        return measure(self._contract, self._actor, self._journal.remember_child)

    def _edit(self, after: float | None = None) -> Edit:
        """The edit as far as it is known, for the gate's checks."""
        return Edit(
            self._contract,
            self._actor,
            self._paths,
            known_before=self._before.value,
            known_after=after,
            enforce_scope=True,
            earlier_snapshot=self._earlier_snapshot,
        )

    def _loop_rejection(
        self, reason: str, diagnostic: str, detail: Object | None = None
    ) -> GateVerdict:
        """A verdict for something that the loop noticed, and no check of the gate."""
        result = failed(diagnostic, detail)
        check = GateCheck("loop", reason, run=lambda _edit: result)
        return GateVerdict(self._edit(), {check: result})

    def _report(self, message: str) -> None:
        self._inform(f"cycle {self._number}: {message}")
