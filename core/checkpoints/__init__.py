"""Questions that block work until a person answers. This package knows no kind of question."""
