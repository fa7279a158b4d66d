"""Calls to paid services.

`vendors` sends one request, in the protocol of `openai_chat`, `anthropic_messages` or
`lakera_guard`. `calls` adds the retries, and keeps them within a cap.
"""
