"""Calls to paid services: one request each in `vendors`, and retries within a cap in `calls`."""
