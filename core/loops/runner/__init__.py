"""The loop around the gate: measure, propose, measure, gate, commit or stash, record, decide."""
