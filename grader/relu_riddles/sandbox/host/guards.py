"""Confinement on Linux: resource limits, Landlock for files, seccomp for everything else."""

import ctypes
import errno
import fcntl
import os
import resource
import signal
import socket
import struct
import tempfile
import termios
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import py_landlock as landlock
from py_landlock import AccessFs, abi

from relu_riddles.model.settings import Limits
from relu_riddles.sandbox.host.scratch import FILE_BYTES
from relu_riddles.sandbox.protocol import Confinement

_OPEN_FILES = 64
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_SECCOMP_MODE_FILTER = 2
_THREAD = 0x10000 | 0x400  # CLONE_THREAD and CLONE_FILES: all open files are seen in one table
# The filter is compiled once, with this in place of the child's own process id.
_OWN_PID = 0x7ABCDEF1

# Calls that touch only the process itself, descriptors that it holds, or paths (Landlock's job).
_HARMLESS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2
    sendto recvfrom poll ppoll select pselect6 ftruncate fsync fdatasync flock fadvise64
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir umask
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap munmap mremap mprotect madvise msync mincore membarrier
    futex set_robust_list rseq set_tid_address sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigtimedwait rt_sigsuspend sigaltstack
    alarm setitimer getitimer pause nanosleep clock_nanosleep restart_syscall
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit
    getpid getppid gettid getuid geteuid getgid getegid getgroups getrandom uname sysinfo
    exit exit_group
"""
_READ_FILE, _LIST = AccessFs.READ_FILE.value, AccessFs.READ_DIR.value
_READ = _READ_FILE | _LIST
_WRITE = (
    AccessFs.WRITE_FILE
    | AccessFs.TRUNCATE
    | AccessFs.MAKE_REG
    | AccessFs.MAKE_DIR
    | AccessFs.REMOVE_FILE
    | AccessFs.REMOVE_DIR
    | AccessFs.REFER
).value

_libc = ctypes.CDLL(None, use_errno=True)


def signal_when_parent_dies(number: int) -> None:
    """Ask for this signal, or for none with 0. A confined process cannot change it."""
    _prctl(_PR_SET_PDEATHSIG, number, 0)


def limit_resources(limits: Limits) -> None:
    """Set the kernel's limits. The one on CPU time is for when the grader cannot time a call."""
    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    for kind, wanted in (
        (resource.RLIMIT_AS, mapped + limits.memory_mib * 2**20),
        (resource.RLIMIT_CPU, int(4 * (limits.riddle_seconds + limits.call_seconds)) + 5),
        (resource.RLIMIT_FSIZE, FILE_BYTES),
        (resource.RLIMIT_NOFILE, _OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        value = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (value, value))


def confine(scratch: str, confinement: Confinement) -> None:
    """Confine this process and its later threads, for good. It must have only one thread now."""
    program = _filter().replace(struct.pack("I", _OWN_PID), struct.pack("I", os.getpid()))
    _prctl(_PR_SET_NO_NEW_PRIVS, 1, 0)
    if confinement.user is None:
        _restrict_files(scratch, confinement)
    else:
        _become(confinement.user, Path(scratch))
    code = ctypes.create_string_buffer(program)
    header = ctypes.create_string_buffer(
        struct.pack("HP", len(program) // 8, ctypes.addressof(code))
    )
    _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(header))


def _become(user: int, scratch: Path) -> None:
    """Give up root's rights, and own nothing but the scratch folder."""
    scratch.parent.chmod(0o711)
    for path in (scratch, *scratch.rglob("*")):
        os.chown(path, user, user)
    os.setgroups([])
    os.setresgid(user, user, user)
    os.setresuid(user, user, user)
    signal_when_parent_dies(signal.SIGKILL)  # a change of user cancels it


def _restrict_files(scratch: str, confinement: Confinement) -> None:
    """Apply Landlock's rules by bare calls, as the library's builder is slow in a new fork."""
    rules = [(path, _READ if os.path.isdir(path) else _READ_FILE) for path in confinement.readable]
    rules += [(path, _LIST) for path in confinement.listable]
    rules += [(os.devnull, _READ_FILE | AccessFs.WRITE_FILE.value), (scratch, _READ | _WRITE)]
    ruleset = landlock.create_ruleset(_deniable())
    for path, rights in rules:
        descriptor = os.open(path, os.O_PATH)
        known = rights & _deniable().handled_access_fs
        landlock.add_rule(ruleset, landlock.PathBeneathAttr(known, descriptor))
        os.close(descriptor)
    landlock.restrict_self(ruleset, None)
    os.close(ruleset)


@cache
def _deniable() -> landlock.RulesetAttr:
    """All that this kernel's Landlock can deny. seccomp covers what an old one lacks."""
    kinds = (abi.get_supported_fs, abi.get_supported_net, abi.get_supported_scope)
    return landlock.RulesetAttr(*(supported(landlock.get_abi_version()) for supported in kinds))


def self_test(folder: Path, confinement: Confinement, secrets: Sequence[Path] = ()) -> str:
    """Why this machine cannot confine a child like this, or "" if every guard held."""
    canary, scratch = folder / "canary", Path(tempfile.mkdtemp(dir=folder))
    canary.write_text("canary")
    canary.chmod(0o600)
    try:
        _filter()
    except (ImportError, RuntimeError, OSError) as error:
        return f"libseccomp is not usable ({error})"
    try:
        if confinement.user is None:
            _deniable()
    except (landlock.LandlockError, OSError) as error:
        return f"Landlock is missing ({error})"
    reader, writer = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            confine(str(scratch), confinement)
            (scratch / "own").write_text("allowed")
            # A library that the child cannot read would cost a right answer its points.
            for library in confinement.readable:
                os.close(os.open(library, os.O_RDONLY))
            os.write(writer, _open_doors(canary, secrets).encode())
            os._exit(0)
        except BaseException as error:
            os.write(writer, f"the guards cannot be set up ({error})".encode())
        finally:
            os._exit(1)
    os.close(writer)
    with open(reader, encoding="utf-8") as answer:
        trouble = answer.read()
    crashed = os.waitpid(pid, 0)[1]
    return trouble or ("the guards' self-test crashed" if crashed else "")


def _open_doors(canary: Path, secrets: Sequence[Path]) -> str:
    attempts: dict[str, Callable[[], object]] = {
        "read a file": canary.read_text,
        "write a file": lambda: canary.write_text(""),
        "empty a file": lambda: os.truncate(canary, 0),
        "change a file's mode": lambda: canary.chmod(0o600),
        "open a socket": lambda: socket.socket(socket.AF_INET, socket.SOCK_DGRAM),
        "signal a process": lambda: os.kill(os.getppid(), 0),
        "start a process": lambda: os.fork() or os._exit(0),
    }
    for secret in secrets:
        attempts[f"read {secret}"] = partial(os.open, secret, os.O_RDONLY)
        if secret.is_dir():
            attempts[f"write in {secret}"] = (secret / "canary").mkdir
    for name, attempt in attempts.items():
        with suppress(PermissionError):
            attempt()
            return f"a confined process could still {name}"
    return ""


@cache
def _filter() -> bytes:
    """The allow-list as BPF. Any other call fails with EPERM."""
    import pyseccomp as seccomp  # importing it fails where libseccomp is missing

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: tuple[int, ...]) -> None:
        # A call that this libseccomp does not know stays forbidden.
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) != -1:
            rules.add_rule(seccomp.ALLOW, name, *(seccomp.Arg(*c) for c in conditions))

    for name in _HARMLESS.split():
        allow(name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets O_RDONLY | O_TRUNC empty a read-only file.
        allow(name, (flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, (flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    for name, place in (("kill", 1), ("tgkill", 2)):
        # Not SIGKILL, so that the grader knows that one comes from outside.
        for number in set(range(signal.NSIG)) - {signal.SIGKILL}:
            allow(name, (0, seccomp.EQ, _OWN_PID), (place, seccomp.EQ, number))
    for command in (fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL):
        allow("fcntl", (1, seccomp.EQ, command))
    for request in (termios.TCGETS, termios.TIOCGWINSZ, termios.FIOCLEX, termios.FIONCLEX):
        allow("ioctl", (1, seccomp.EQ, request))
    allow("prlimit64", (0, seccomp.EQ, 0), (2, seccomp.EQ, 0))  # read its own limits, set none
    allow("clone", (0, seccomp.MASKED_EQ, _THREAD, _THREAD))
    # The flags of clone3 cannot be inspected. Told that it is missing, libc uses clone.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def _prctl(*arguments: int) -> None:
    if _libc.prctl(*map(ctypes.c_ulong, (*arguments, 0, 0))):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
