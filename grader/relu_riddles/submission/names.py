"""What a file's name says about it."""

import re

MANIFEST = "riddles-submission.json"
TIMESTAMP, SECRET = STAMPS = ("timestamp.txt", "submission_secret.txt")  # nbgrader's, not the work
TEXT_ENTRY = "lms-text-entry.html"  # what a student typed or linked to in the LMS

_LITTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "feedback", MANIFEST}


# Notepad and browsers add an ending of their own.
def is_python(name: str) -> bool:
    return name.lower().endswith((".py", ".pyw", ".py.txt"))


def is_notebook(name: str) -> bool:
    return name.lower().endswith((".ipynb", ".ipynb.json", ".ipynb.txt"))


def is_code(name: str) -> bool:
    return is_python(name) or is_notebook(name)


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_tar(name: str) -> bool:
    return name.lower().endswith((".tar", ".tar.gz", ".tgz"))


def is_litter(part: str) -> bool:
    """Whether a file or folder of this name was left by a tool."""
    hidden = part.startswith(".") and part not in (".", "..")
    return hidden or part.lower() in _LITTER or part.endswith((".pyc", "~", ":Zone.Identifier"))


def is_zip_litter(entry: str) -> bool:
    return entry in STAMPS or any(map(is_litter, entry.split("/")))


def safe_name(name: str) -> str:
    """`name` as a tidy relative path, or "" if it could leave its folder or not be written."""
    parts = [part for part in name.split("/") if part not in ("", ".")]
    escapes = ".." in parts or re.match(r"/|[A-Za-z]:", name)
    unwritable = len(name.encode()) > 1000 or any(len(part.encode()) > 255 for part in parts)
    return "" if escapes or unwritable else "/".join(parts)
