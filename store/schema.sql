-- The first column of every table names the owner whose rows are replaced together. Times are UTC.
CREATE TABLE domains (
    domain VARCHAR, metric VARCHAR, polarity VARCHAR, baseline DOUBLE, threshold DOUBLE, last_value DOUBLE,
    last_date DATE, best DOUBLE, regressed BOOLEAN, stale BOOLEAN, halted BOOLEAN, shape VARCHAR
);
CREATE TABLE snapshots (domain VARCHAR, day DATE, ts TIMESTAMP, value DOUBLE, gap VARCHAR, path VARCHAR);
CREATE TABLE ledger_rows (
    domain VARCHAR, line BIGINT, loop_id VARCHAR, iteration BIGINT, ts TIMESTAMP, oracle_status VARCHAR,
    metric_name VARCHAR, metric_before DOUBLE, metric_after DOUBLE, metric_delta DOUBLE, verdict VARCHAR,
    worst_item VARCHAR, artifact_edited VARCHAR, commit_sha VARCHAR, kept BOOLEAN,
    wrong_if_higher BOOLEAN, wrong_if_lower BOOLEAN
);
CREATE VIEW cycles AS
SELECT ledger_rows.* EXCLUDE (wrong_if_higher, wrong_if_lower),
       CASE polarity WHEN 'higher-is-better' THEN wrong_if_higher WHEN 'lower-is-better' THEN wrong_if_lower
       END AS contradicted
FROM ledger_rows LEFT JOIN domains USING (domain);
CREATE TABLE history (
    domain VARCHAR, line BIGINT, kind VARCHAR, ts TIMESTAMP, outcome VARCHAR, reason VARCHAR,
    diagnostic VARCHAR, metric_before DOUBLE, metric_after DOUBLE, loop_id VARCHAR, iteration BIGINT,
    stash VARCHAR
);
CREATE TABLE signals (
    id VARCHAR, ts TIMESTAMP, severity VARCHAR, source VARCHAR, summary VARCHAR, details VARCHAR,
    state VARCHAR, line BIGINT
);
CREATE TABLE claims (
    claim VARCHAR, state VARCHAR, reported VARCHAR, agrees BOOLEAN, robustness DOUBLE, main_integrity VARCHAR,
    phase BIGINT, summary VARCHAR, statement VARCHAR
);
CREATE TABLE audit_checks (
    claim VARCHAR, stage VARCHAR, audit VARCHAR, name VARCHAR, status VARCHAR, details VARCHAR, path VARCHAR
);
CREATE TABLE variants (
    claim VARCHAR, tag VARCHAR, dimension VARCHAR, supports BOOLEAN, agrees BOOLEAN, integrity VARCHAR,
    left_out VARCHAR, gpu_hours DOUBLE
);
CREATE TABLE checkpoints (
    id VARCHAR, kind VARCHAR, title VARCHAR, state VARCHAR, asked_at TIMESTAMP, asked_by VARCHAR,
    decided_at TIMESTAMP, decided_by VARCHAR, note VARCHAR
);
CREATE TABLE runs (
    id VARCHAR, title VARCHAR, state VARCHAR, backend VARCHAR, created_at TIMESTAMP, ended_at TIMESTAMP,
    exit_code BIGINT, job_id VARCHAR
);
CREATE TABLE eval_metrics (
    rung VARCHAR, fold BIGINT, seed BIGINT, slice_name VARCHAR, n_rows BIGINT, n_positive BIGINT, n_negative BIGINT,
    auprc DOUBLE, auroc DOUBLE, recall_at_fpr_0_1 DOUBLE, recall_at_fpr_1 DOUBLE, recall_at_fpr_5 DOUBLE,
    ece_equal_mass DOUBLE, brier DOUBLE, recall_at_fpr_0_1_volatile BOOLEAN, recall_at_fpr_1_volatile BOOLEAN,
    recall_at_fpr_5_volatile BOOLEAN, recall_at_half DOUBLE, fpr_at_half DOUBLE, contamination_state VARCHAR,
    reason VARCHAR
);
CREATE TABLE eval_slices (
    rung VARCHAR, slice_name VARCHAR, n_observations BIGINT, auprc_mean DOUBLE, auroc_mean DOUBLE,
    recall_at_fpr_0_1_mean DOUBLE, recall_at_fpr_1_mean DOUBLE, recall_at_fpr_5_mean DOUBLE,
    ece_equal_mass_mean DOUBLE, brier_mean DOUBLE, recall_at_half_mean DOUBLE, fpr_at_half_mean DOUBLE,
    auprc_ci_lo DOUBLE, auprc_ci_hi DOUBLE, contamination_state VARCHAR
);
CREATE TABLE eval_operating_points (
    rung VARCHAR, fold BIGINT, seed BIGINT, policy VARCHAR, target_value DOUBLE, threshold DOUBLE,
    target_reachable BOOLEAN, achieved_val_metric DOUBLE, achieved_test_recall DOUBLE, achieved_test_fpr DOUBLE,
    achieved_test_precision DOUBLE, degenerate BOOLEAN, target_met_on_test BOOLEAN
);
CREATE TABLE eval_calibration (
    rung VARCHAR, fold BIGINT, seed BIGINT, calibrator VARCHAR, ece_equal_mass DOUBLE, ece_l1_plug_in DOUBLE,
    ece_l1_debiased DOUBLE, ece_l2_plug_in DOUBLE, ece_l2_debiased DOUBLE, brier DOUBLE, brier_reliability DOUBLE,
    brier_resolution DOUBLE, brier_uncertainty DOUBLE, temperature DOUBLE
);
CREATE TABLE eval_reliability (
    rung VARCHAR, fold BIGINT, seed BIGINT, calibrator VARCHAR, n_rows BIGINT, mean_score DOUBLE,
    positive_rate DOUBLE
);
CREATE TABLE eval_pairs (
    rung_a VARCHAR, rung_b VARCHAR, slice_name VARCHAR, metric VARCHAR, n_resamples BIGINT, seed BIGINT,
    point_estimate_a DOUBLE, point_estimate_b DOUBLE, point_estimate_diff DOUBLE, ci_lo DOUBLE, ci_hi DOUBLE,
    ci_method VARCHAR, n_rows BIGINT, n_dropped BIGINT, reason VARCHAR
);
CREATE TABLE eval_cross_fold (
    rung VARCHAR, slice_name VARCHAR, metric VARCHAR, k_folds BIGINT, n_seeds_per_fold BIGINT,
    cv_clt_point_estimate DOUBLE, cv_clt_ci_lo DOUBLE, cv_clt_ci_hi DOUBLE, cv_clt_ci_halfwidth DOUBLE,
    block_bootstrap_ci_lo DOUBLE, block_bootstrap_ci_hi DOUBLE, block_bootstrap_ci_halfwidth DOUBLE,
    block_bootstrap_n_resamples BIGINT, a_008_flag_fired BOOLEAN
);
CREATE TABLE eval_reachability (
    rung VARCHAR, fold BIGINT, seed BIGINT, target_reachable BOOLEAN, target_recall DOUBLE,
    achieved_val_recall DOUBLE, fallback_threshold DOUBLE, fallback_test_fpr DOUBLE, degenerate BOOLEAN,
    target_met_on_test BOOLEAN
);
CREATE TABLE spend (
    target VARCHAR, line BIGINT, timestamp VARCHAR, est_cost_usd DOUBLE, actual_cost_usd DOUBLE, gpu_hours DOUBLE,
    api_calls DOUBLE, notes VARCHAR
);
CREATE TABLE goldens (harness VARCHAR, origin VARCHAR, state VARCHAR, checked_at TIMESTAMP, summary VARCHAR);
CREATE TABLE problems (path VARCHAR, line BIGINT, message VARCHAR);
