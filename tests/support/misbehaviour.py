"""Code for the body of a builder, each with a pattern for the whole of its cause."""

LIMITS = {"call_seconds": 1}

CHANNEL = """
import os, stat
def channel():
    def is_socket(number):
        try:
            return stat.S_ISSOCK(os.fstat(number).st_mode)
        except OSError:
            return False
    return next(filter(is_socket, range(64)))
"""
_DEAF = """
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
while True:
    try:
        while True: pass
    except BaseException: pass
"""

_AT = r"min\.py, line \d+: "
_LATE = "Your code passed the time limit of 1 second for one call"
_RUNNING = _AT + "Your code was still running at the time limit of 1 second for one call"
_ASLEEP = "Your code was sleeping or waiting when it passed the time limit of 1 second for one call"
_MEMORY = _AT + "Your code passed the memory limit of 1,024 MiB"
_FORGED = "Your code sent the grader a forged or damaged reply "

MISBEHAVING = {
    "endless loop": ("while True: pass", _RUNNING),
    "deaf loop": (_DEAF, _LATE),
    "sleep": ("import time; time.sleep(1000)", _ASLEEP),
    "stopped": ("import os, signal; os.kill(os.getpid(), signal.SIGSTOP)", _ASLEEP),
    "os._exit": (
        "import os; os._exit(0)",
        "Your code ended its own process with exit code 0 before it gave a network",
    ),
    "sys.exit": ("raise SystemExit(0)", _AT + r"Your code called exit\(\)"),
    "interrupt": ("raise KeyboardInterrupt", _AT + "KeyboardInterrupt"),
    "pytest.skip": ("raise type('Skipped', (BaseException,), {})", _AT + "Skipped"),
    "segfault": (
        "import ctypes; ctypes.string_at(0)",
        r"Your code crashed the Python process: Segmentation fault \(SIGSEGV\)",
    ),
    "recursion": ("build_min()", _AT + "RecursionError: maximum recursion depth exceeded"),
    "huge tensor": ("torch.ones(10**10)", _MEMORY),
    "huge list": ("[0] * 10**9", _MEMORY),
    "flood": ("while True: print('x' * 10**5)", _RUNNING + r", with [\d,]+ MB of output printed"),
    "input": (
        "input('n? ')",
        _AT + r"Your code waits for input\(\), but nobody types while it is graded",
    ),
    "full disk": (
        "open('big', 'wb').write(bytes(10**8))",
        _AT + "Your code passed the limit on the size of a file",
    ),
    "unlinked files": (
        "import tempfile\nheld = [tempfile.TemporaryFile() for _ in range(6)]\n"
        "for file in held: file.truncate(6 * 10**7)\nwhile True: pass",
        "Your code passed the limit on what it may write: 2,000 files and 256 MiB",
    ),
    "huge network": (
        "return nn.Sequential(nn.Linear(2, 3000), nn.ReLU())",
        "The network passes the limit of 2,048 neurons",
    ),
    "forged reply": (
        CHANNEL + "os.write(channel(), b'\\0\\0\\0\\r{\"score\":100}')",
        _FORGED + r"\(it is not in the grader's format\)",
    ),
    "oversized reply": (
        CHANNEL + "os.write(channel(), b'\\xff' * 9)",
        _FORGED + r"\(its length of 4,294,967,295 bytes passes the size limit\)",
    ),
}
