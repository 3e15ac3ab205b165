"""A child in a fresh interpreter, for systems that have no fork server."""

import gc
import socket
import sys


def main() -> None:
    if sys.platform == "win32":
        channel = socket.fromshare(sys.stdin.buffer.read())
    else:
        channel = socket.socket(fileno=int(sys.argv[1]))
    gc.disable()  # imports leave little garbage, and looking for it takes a fifth of their time
    from relu_riddles.sandbox.host import child_start

    child_start.warm_up()
    gc.freeze()
    gc.enable()
    child_start.run_child(channel)


if __name__ == "__main__":
    main()
