"""Work in a process that may grow by 500 MB at most. Children have a limit of their own."""

import resource

import psutil

from relu_riddles.grading.pool import grade_batch
from relu_riddles.lms.downloads import Download
from support import SOLVED, config, graded


def _cap():
    graded(SOLVED)
    room = psutil.Process().memory_info().vms + 500 * 10**6
    resource.setrlimit(resource.RLIMIT_AS, (room, resource.RLIM_INFINITY))


def report_on(folder):
    _cap()
    return grade_batch(config(), [folder])[0].published()


def unplaced_in(path):
    _cap()
    with open(path, "rb") as file:
        (download := Download()).add(path.name, file)
    return download.unplaced
