"""Dividing a machine's GPUs among the commands that run at once."""

from collections.abc import Iterable


def divide_gpus(gpu_ids: Iterable[object], wanted: int) -> list[list[str]]:
    """The GPUs of each of `wanted` commands, or of fewer if there are too few GPUs.

    No GPU is given twice. With no ids, each command gets an empty list.
    """
    ids = [str(gpu) for gpu in dict.fromkeys(gpu_ids)]
    slot_count = max(1, min(wanted, len(ids)) if ids else wanted)
    size = len(ids) // slot_count
    return [ids[index * size : (index + 1) * size] for index in range(slot_count)]
