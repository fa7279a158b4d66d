"""Queries that answer an operator's usual questions, and show how the tables join."""

READY_QUERIES = {
    "What happened lately": """\
SELECT ts::TIMESTAMP_S AS utc, name, event
FROM timeline
ORDER BY ts DESC""",
    "Biggest kept changes": """\
SELECT domain, iteration, metric_after, metric_delta, artifact_edited
FROM cycles
WHERE kept AND metric_delta IS NOT NULL
ORDER BY abs(metric_delta) DESC
LIMIT 100""",
    "Tries kept, by run": """\
SELECT domain, loop_id, count(*) AS tries, count_if(kept) AS kept,
       count(*) - count(metric_after) AS unmeasured
FROM cycles
GROUP BY ALL
ORDER BY domain, min(line)""",
    "Why snapshots measured nothing": """\
SELECT domain, gap, reason, count(*) AS snapshots, max(day) AS latest
FROM snapshots
WHERE value IS NULL
GROUP BY ALL
ORDER BY snapshots DESC""",
    "Audit checks that did not pass": """\
SELECT claim, stage, name, status, details
FROM audit_checks
WHERE lower(status) IN ('warn', 'fail')""",
    "Flagged raw metrics": """\
SELECT claim, variant, name, value, flags
FROM raw_metrics
WHERE flags IS NOT NULL""",
}
