"""Scoring labelled text with a ready-made classifier, to make a rung of it.

A *scorer* is either a Hugging Face model, which is free, or a *judge*: a vendor's model
or service, which is paid for under a cap that the operator has approved.
"""
