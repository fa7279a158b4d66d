"""Calls to paid services.

`vendors` sends one request. `calls` adds the retries, and keeps them within a cap.
"""
