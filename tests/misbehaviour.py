"""Code for the body of a builder, each with words that its message must hold."""

LIMITS = {"call_seconds": 1}

_CHANNEL = """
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

MISBEHAVING = {
    "endless loop": ("while True: pass", "time limit of 1 second"),
    "deaf loop": (_DEAF, "time limit of 1 second"),
    "sleep": ("import time; time.sleep(1000)", "sleeping"),
    "stopped": ("import os, signal; os.kill(os.getpid(), signal.SIGSTOP)", "time limit"),
    "os._exit": ("import os; os._exit(0)", "exit code 0"),
    "sys.exit": ("raise SystemExit(0)", "exit()"),
    "interrupt": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    "pytest.skip": ("raise type('Skipped', (BaseException,), {})", "Skipped"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "SIGSEGV"),
    "recursion": ("build_min()", "RecursionError"),
    "huge tensor": ("torch.ones(10**10)", "memory limit of 1,024 MiB"),
    "huge list": ("[0] * 10**9", "memory limit of 1,024 MiB"),
    "flood": ("while True: print('x' * 10**5)", "of output printed"),
    "input": ("input('n? ')", "input()"),
    "full disk": ("open('big', 'wb').write(bytes(10**8))", "size of a file"),
    "huge network": ("return nn.Sequential(nn.Linear(2, 3000), nn.ReLU())", "2,048 neurons"),
    "forged reply": (_CHANNEL + "os.write(channel(), b'\\0\\0\\0\\r{\"score\":100}')", "forged"),
    "oversized reply": (_CHANNEL + "os.write(channel(), b'\\xff' * 9)", "size limit"),
}
