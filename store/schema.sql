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
CREATE TABLE problems (path VARCHAR, line BIGINT, message VARCHAR);
