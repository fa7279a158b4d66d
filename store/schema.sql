-- The tables of the index. Rows are inserted by position, so the order of the columns
-- must match the code that makes them, which is store/tables.py unless a table says
-- otherwise.
--
-- The first column of every table names the owner, whose rows are replaced together.
-- Times are UTC. A `line` is a line of the file that the row was read from.

-- A row for each thing that a loop optimises.
CREATE TABLE domains (
    domain VARCHAR,
    metric VARCHAR,
    polarity VARCHAR,  -- higher-is-better or lower-is-better; NULL when unknown
    baseline DOUBLE,
    threshold DOUBLE,  -- the largest loss from the baseline that is no regression
    last_value DOUBLE,  -- the last real measurement
    last_date DATE,
    best DOUBLE,
    regressed BOOLEAN,
    stale BOOLEAN,  -- that measurement is over a week old
    halted BOOLEAN,
    shape VARCHAR,  -- how the latest run went, such as improving or oscillating
    file VARCHAR,  -- the log of tries that it was read from
    guessed BOOLEAN,  -- the metric, its direction or the kept tries could be others
    status_column VARCHAR,
    tries_since_best BIGINT,
    crash_share DOUBLE,  -- of all cycles, those that measured nothing
    changed_at TIMESTAMP  -- when its files were last written
);

-- A row for each dated file in a domain's folder.
CREATE TABLE snapshots (
    domain VARCHAR,
    day DATE,
    ts TIMESTAMP,
    value DOUBLE,  -- NULL when nothing was measured
    gap VARCHAR,  -- why nothing was measured
    path VARCHAR,  -- only the file's name
    reason VARCHAR  -- the file's own words on its gap
);

-- A row for each cycle of a ledger. The columns from `line` to `kept` are the fields
-- of core.loops.models.Cycle, in the same order.
-- store/ledgers.py and store/bulk.py make the rows. People query the view `cycles`.
CREATE TABLE ledger_rows (
    domain VARCHAR,
    line BIGINT,
    loop_id VARCHAR,  -- the run that the cycle belongs to
    iteration BIGINT,
    ts TIMESTAMP,
    oracle_status VARCHAR,  -- ok, unless the measurement failed
    metric_name VARCHAR,
    metric_before DOUBLE,
    metric_after DOUBLE,
    metric_delta DOUBLE,  -- after minus before, whatever the polarity
    verdict VARCHAR,  -- as the loop wrote it, right or wrong
    worst_item VARCHAR,  -- the case that scored worst
    artifact_edited VARCHAR,
    commit_sha VARCHAR,
    kept BOOLEAN,  -- whether the edit stayed in the tree
    wrong_if_higher BOOLEAN,  -- the numbers contradict the verdict, if higher is better
    wrong_if_lower BOOLEAN  -- the same, if lower is better
);

-- The cycles that only the private journal has. They are on no line.
CREATE TABLE journal_rows AS FROM ledger_rows;

-- The tries of a log. Beside a ledger, whose lines they would share, they are on none.
CREATE TABLE log_rows AS FROM ledger_rows;

-- Every number of every try in a log, and not only its metric.
CREATE TABLE try_numbers (
    domain VARCHAR,
    line BIGINT,
    iteration BIGINT,
    name VARCHAR,  -- the column
    value DOUBLE,
    kept BOOLEAN
);

-- The polarity is applied here, so that a change of it need not reload a ledger.
CREATE VIEW cycles AS
SELECT
    all_rows.* EXCLUDE (wrong_if_higher, wrong_if_lower),
    CASE polarity
        WHEN 'higher-is-better' THEN wrong_if_higher
        WHEN 'lower-is-better' THEN wrong_if_lower
    END AS contradicted
FROM (
    FROM ledger_rows UNION ALL FROM journal_rows UNION ALL FROM log_rows
) AS all_rows
LEFT JOIN domains USING (domain);

-- The gate's verdicts, and the summary of each run of a loop.
CREATE TABLE history (
    domain VARCHAR,
    line BIGINT,
    kind VARCHAR,  -- gate or run
    ts TIMESTAMP,
    outcome VARCHAR,  -- the gate's verdict, or the run's exit status
    reason VARCHAR,
    diagnostic VARCHAR,
    metric_before DOUBLE,
    metric_after DOUBLE,
    loop_id VARCHAR,  -- with iteration, links a verdict to its cycle
    iteration BIGINT,
    stash VARCHAR,  -- the git stash that holds a rejected edit
    evidence VARCHAR,  -- what metric_after rested on: measured, file or stated
    tree VARCHAR  -- the git tree that was judged
);

-- The latest row of each signal in the inbox.
CREATE TABLE signals (
    id VARCHAR,
    ts TIMESTAMP,
    severity VARCHAR,
    source VARCHAR,  -- the loop or poller that raised it
    summary VARCHAR,
    details VARCHAR,
    state VARCHAR,  -- open, expired, acknowledged or superseded
    line BIGINT
);

-- A row for each claim under verification.
CREATE TABLE claims (
    claim VARCHAR,
    state VARCHAR,  -- recomputed from the evidence
    reported VARCHAR,  -- the state that a report gives it
    agrees BOOLEAN,  -- whether those two are the same; NULL when none is reported
    robustness DOUBLE,  -- the share of eligible variants that agree
    main_integrity VARCHAR,  -- what the audits of the main experiment found
    phase BIGINT,  -- the phase of verification that it has reached
    summary VARCHAR,
    statement VARCHAR,  -- as it was judged
    standing VARCHAR,  -- agrees, disagrees, unconfirmed or unreported
    conclusion VARCHAR,  -- holds, refuted, fragile or open
    main_metric VARCHAR  -- the main experiment's numbers, in prose
);

-- The checks of each audit of a claim.
CREATE TABLE audit_checks (
    claim VARCHAR,
    stage VARCHAR,  -- main or variants
    audit VARCHAR,  -- experiment or mechanism
    name VARCHAR,  -- 'overall' for the audit's own verdict
    status VARCHAR,
    details VARCHAR,  -- for 'overall', the field that the verdict was read from
    path VARCHAR
);

-- The altered experiments that test whether a claim is robust.
CREATE TABLE variants (
    claim VARCHAR,
    tag VARCHAR,
    dimension VARCHAR,  -- what was swapped, such as the model
    supports BOOLEAN,  -- whether its result supports the claim
    agrees BOOLEAN,  -- whether that is what the main experiment found
    integrity VARCHAR,  -- what its audits found
    left_out VARCHAR,  -- why it has no part in the robustness
    gpu_hours DOUBLE,
    counted_both_ways BOOLEAN,  -- it finished, but what it found cannot be read
    judged_in VARCHAR,  -- the file and field of its judgment
    confirmed_by VARCHAR  -- the operator who confirmed a judgment in prose
);

-- Every value in the variants' files. It is filled when a query first names it.
CREATE TABLE raw_metrics (
    claim VARCHAR,
    variant VARCHAR,
    rank BIGINT,  -- within the variant, 1 is the most telling
    file VARCHAR,
    name VARCHAR,  -- the dotted path in that file
    value DOUBLE,  -- NULL unless it is a finite number
    text VARCHAR,  -- any other value, as it was written
    main DOUBLE,  -- the main experiment's value
    main_source VARCHAR,
    difference DOUBLE,
    kind VARCHAR,  -- named, paired, summary, setting and so on
    shown BOOLEAN,  -- false for what the comparison folds away
    deviation DOUBLE,
    ci_lo DOUBLE,
    ci_hi DOUBLE,
    table_name VARCHAR,  -- these three place it among like records
    table_row VARCHAR,
    table_column VARCHAR,
    flags VARCHAR  -- what is odd about it, joined by semicolons
);

-- The questions put to the operator, and the answers.
CREATE TABLE checkpoints (
    id VARCHAR,
    kind VARCHAR,
    title VARCHAR,
    state VARCHAR,
    asked_at TIMESTAMP,
    asked_by VARCHAR,
    decided_at TIMESTAMP,
    decided_by VARCHAR,
    note VARCHAR
);

-- The commands that gatedeck has launched in the background.
CREATE TABLE runs (
    id VARCHAR,
    title VARCHAR,
    state VARCHAR,
    backend VARCHAR,
    created_at TIMESTAMP,
    ended_at TIMESTAMP,
    exit_code BIGINT,
    job_id VARCHAR  -- the cluster's id for it
);

-- The columns of each eval_ table are the fields of a record in core.evaluation.models,
-- in the same order. A rung is one of the classifiers being compared, and a run is a
-- rung with a fold and a seed, which are -1 where there is none. docs/evaluation.md
-- defines the metrics.

-- A row for each run and slice.
CREATE TABLE eval_metrics (
    rung VARCHAR,
    fold BIGINT,
    seed BIGINT,
    slice_name VARCHAR,
    n_rows BIGINT,
    n_positive BIGINT,
    n_negative BIGINT,
    auprc DOUBLE,
    auroc DOUBLE,
    recall_at_fpr_0_1 DOUBLE,  -- at a false positive rate of 0.1%
    recall_at_fpr_1 DOUBLE,
    recall_at_fpr_5 DOUBLE,
    ece_equal_mass DOUBLE,  -- expected calibration error
    brier DOUBLE,
    recall_at_fpr_0_1_volatile BOOLEAN,  -- it rests on too few rows to quote
    recall_at_fpr_1_volatile BOOLEAN,
    recall_at_fpr_5_volatile BOOLEAN,
    recall_at_half DOUBLE,  -- with the threshold at a score of 0.5
    fpr_at_half DOUBLE,
    contamination_state VARCHAR,  -- whether the rung may have trained on these rows
    reason VARCHAR,  -- why a metric is NULL
    auprc_chance DOUBLE,  -- the share of positives among the rows that were scored
    n_positive_left_out BIGINT,  -- rows without a score; NULL where that is not known
    n_negative_left_out BIGINT,
    auprc_floor DOUBLE  -- if all of those had been ranked wrongly
);

-- A row for each rung and slice, with the means over its runs.
CREATE TABLE eval_slices (
    rung VARCHAR,
    slice_name VARCHAR,
    n_observations BIGINT,
    auprc_mean DOUBLE,
    auroc_mean DOUBLE,
    recall_at_fpr_0_1_mean DOUBLE,
    recall_at_fpr_1_mean DOUBLE,
    recall_at_fpr_5_mean DOUBLE,
    ece_equal_mass_mean DOUBLE,
    brier_mean DOUBLE,
    recall_at_half_mean DOUBLE,
    fpr_at_half_mean DOUBLE,
    auprc_ci_lo DOUBLE,
    auprc_ci_hi DOUBLE,
    contamination_state VARCHAR,
    auprc_chance DOUBLE,
    n_positive BIGINT,  -- the four counts are of the run that left out the most rows
    n_negative BIGINT,
    n_positive_left_out BIGINT,
    n_negative_left_out BIGINT,
    auprc_floor DOUBLE
);

-- The intervals for single rungs that another tool stored, as it wrote them.
CREATE TABLE eval_marginals (
    rung VARCHAR,
    slice_name VARCHAR,
    metric VARCHAR,
    point_estimate DOUBLE,
    ci_lo DOUBLE,
    ci_hi DOUBLE,
    n_resamples BIGINT,
    seed BIGINT,  -- of the bootstrap
    ci_method VARCHAR,
    n_obs BIGINT  -- how many scores were resampled
);

-- A row for each run and policy: the threshold chosen on validation rows, and what it
-- achieves on test rows.
CREATE TABLE eval_operating_points (
    rung VARCHAR,
    fold BIGINT,
    seed BIGINT,
    policy VARCHAR,  -- detection or verification
    target_value DOUBLE,  -- an FPR for detection, a recall for verification
    threshold DOUBLE,  -- NULL flags nothing
    target_reachable BOOLEAN,
    achieved_val_metric DOUBLE,
    achieved_test_recall DOUBLE,
    achieved_test_fpr DOUBLE,
    achieved_test_precision DOUBLE,
    degenerate BOOLEAN,  -- it flags no positive, or for verification every negative
    target_met_on_test BOOLEAN
);

-- A row for each run and calibrator.
CREATE TABLE eval_calibration (
    rung VARCHAR,
    fold BIGINT,
    seed BIGINT,
    calibrator VARCHAR,  -- raw, temperature or isotonic
    ece_equal_mass DOUBLE,
    ece_l1_plug_in DOUBLE,
    ece_l1_debiased DOUBLE,
    ece_l2_plug_in DOUBLE,
    ece_l2_debiased DOUBLE,
    brier DOUBLE,
    brier_reliability DOUBLE,
    brier_resolution DOUBLE,
    brier_uncertainty DOUBLE,
    temperature DOUBLE
);

-- A row for each bin of a reliability diagram.
CREATE TABLE eval_reliability (
    rung VARCHAR,
    fold BIGINT,
    seed BIGINT,
    calibrator VARCHAR,
    n_rows BIGINT,
    mean_score DOUBLE,
    positive_rate DOUBLE
);

-- A row for each pair of rungs, slice and metric, from a paired bootstrap.
CREATE TABLE eval_pairs (
    rung_a VARCHAR,
    rung_b VARCHAR,
    slice_name VARCHAR,
    metric VARCHAR,
    n_resamples BIGINT,
    seed BIGINT,
    point_estimate_a DOUBLE,
    point_estimate_b DOUBLE,
    point_estimate_diff DOUBLE,  -- b minus a
    ci_lo DOUBLE,
    ci_hi DOUBLE,
    ci_method VARCHAR,
    n_rows BIGINT,
    n_dropped BIGINT,  -- resamples that had only one class
    reason VARCHAR,  -- why the interval is NULL
    chance DOUBLE  -- what random scores get on the rows that are compared
);

-- A row for each rung, slice and metric, with two intervals across its runs.
CREATE TABLE eval_cross_fold (
    rung VARCHAR,
    slice_name VARCHAR,
    metric VARCHAR,
    k_folds BIGINT,
    n_seeds_per_fold BIGINT,
    cv_clt_point_estimate DOUBLE,  -- cv_clt_ is Student's t
    cv_clt_ci_lo DOUBLE,
    cv_clt_ci_hi DOUBLE,
    cv_clt_ci_halfwidth DOUBLE,
    block_bootstrap_ci_lo DOUBLE,  -- block_bootstrap_ resamples the folds' means
    block_bootstrap_ci_hi DOUBLE,
    block_bootstrap_ci_halfwidth DOUBLE,
    block_bootstrap_n_resamples BIGINT,
    a_008_flag_fired BOOLEAN,  -- the second is over 1.5 times as wide as the first
    cv_clt_over VARCHAR  -- folds (their means), or seeds where there is one fold
);

-- A row for each run: whether the verification policy can reach its target recall.
CREATE TABLE eval_reachability (
    rung VARCHAR,
    fold BIGINT,
    seed BIGINT,
    target_reachable BOOLEAN,
    target_recall DOUBLE,
    achieved_val_recall DOUBLE,
    fallback_threshold DOUBLE,
    fallback_test_fpr DOUBLE,
    degenerate BOOLEAN,
    target_met_on_test BOOLEAN
);

-- The rows of the cost ledger.
CREATE TABLE spend (
    target VARCHAR,  -- what the money was spent on
    line BIGINT,
    timestamp VARCHAR,  -- as written, which need not be a valid time
    est_cost_usd DOUBLE,
    actual_cost_usd DOUBLE,
    gpu_hours DOUBLE,
    api_calls DOUBLE,
    notes VARCHAR
);

-- The last comparison of each harness's output with its golden, the approved output.
CREATE TABLE goldens (
    harness VARCHAR,
    origin VARCHAR,  -- check or gate: the command that compared them
    state VARCHAR,  -- matches, diverged or unchecked
    checked_at TIMESTAMP,
    summary VARCHAR
);

-- The files and lines that could not be read, and are missing from the other tables.
CREATE TABLE problems (
    path VARCHAR,
    line BIGINT,
    message VARCHAR
);

-- What has happened, as the Overview lists it.
CREATE TABLE timeline (
    subject VARCHAR,  -- loops, claims, inbox, runs, signals, evaluation or numeric
    ts TIMESTAMP,
    name VARCHAR,  -- the loop, claim or other thing that it happened to
    event VARCHAR,
    tone VARCHAR,  -- good, bad, needs-you or neutral
    target VARCHAR  -- that thing's id
);
