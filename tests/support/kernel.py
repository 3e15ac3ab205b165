"""A real Jupyter kernel, driven as a notebook drives it."""

from contextlib import contextmanager
from typing import NamedTuple

from jupyter_client.manager import start_new_kernel

from support import environment


class Shown(NamedTuple):
    """What a cell shows: its pages, and all its plain text."""

    html: str
    text: str


class Kernel:
    def __init__(self, manager, client):
        self._manager, self._client = manager, client

    def run(self, *cells, history=True):
        """Run the cells, and give what the last one shows."""
        for cell in cells:
            messages = []
            self._client.execute_interactive(
                cell, store_history=history, output_hook=messages.append, timeout=300
            )
        contents = [message["content"] for message in messages]
        data = [content.get("data", {}) for content in contents]
        texts = [c.get("text", "") + "".join(c.get("traceback", [])) for c in contents]
        texts += [each.get("text/plain", "") for each in data]
        return Shown("".join(each.get("text/html", "") for each in data), "".join(texts))

    def restart(self):
        self._manager.restart_kernel(now=True)
        self._client.wait_for_ready(timeout=300)

    def begin_in(self, folder):
        """Forget the session. That is far quicker than a restart, as torch stays loaded."""
        self.run(f"%reset -f\n%cd -q {folder}", "%reset -f in", history=False)


@contextmanager
def started(folder, **variables):
    manager, client = start_new_kernel(300, cwd=str(folder), env=environment(**variables))
    try:
        yield Kernel(manager, client)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
