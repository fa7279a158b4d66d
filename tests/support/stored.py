"""Packing all that a release has written into tests/stored, and unpacking it again.

A packed release has the folders `project` and `home`, and the project's commits as a
stream for `git fast-import`. A name that starts with a dot is stored with `dot-` in
its place, so that no tool takes the file for one of this repository's own.
"""

import os
import re
import socket
import subprocess

from helpers import PROJECT, Space

STORED = PROJECT / "tests/stored"
_COMMITS = "commits.fast-export"
# They stand for the folder that holds `project` and `home`, and for its machine.
_TOP = b"/STORED"
_HOST = b"STORED-HOST"
_NOT_STORED = re.compile(r"project/(\.git/(?!gatedeck)|\.gatedeck/)")


def _files(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def pack(top, release):
    this_host = re.compile(rf"\b{re.escape(socket.gethostname())}\b".encode())
    for path in _files(top):
        name = path.relative_to(top).as_posix()
        if _NOT_STORED.match(name):
            continue
        data = path.read_bytes().replace(os.fsencode(top), _TOP)
        if path.suffix != ".parquet":
            data = this_host.sub(_HOST, data)
        _write(STORED / release / name.replace("/.", "/dot-"), data)
    export = ["git", "fast-export", "--all"]
    commits = subprocess.check_output(export, cwd=top / "project")
    _write(STORED / release / _COMMITS, commits)


def unpack(release, top):
    """Return the project, as a Space. Its user's home is beside it."""
    space = Space(top / "project")
    space.git("init", "-q", "-b", "main")
    with (STORED / release / _COMMITS).open() as commits:
        importing = ["git", "fast-import", "--quiet"]
        subprocess.run(importing, stdin=commits, cwd=space.root, check=True)
    space.git("reset", "-q")
    for path in _files(STORED / release):
        name = path.relative_to(STORED / release).as_posix().replace("/dot-", "/.")
        data = path.read_bytes().replace(_TOP, os.fsencode(top))
        _write(top / name, data.replace(_HOST, socket.gethostname().encode()))
    return space
