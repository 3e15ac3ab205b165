"""Run the cells in a JSON file in a real kernel, with no notebook, and print each one's output."""

import json
import sys

from jupyter_client.manager import start_new_kernel


def output_of(client, cell):
    shown = []

    def keep(message):
        content = message["content"]
        data = content.get("data", {})
        shown.append(content.get("text") or data.get("text/html") or data.get("text/plain", ""))
        shown.extend(content.get("traceback", []))

    client.execute_interactive(cell, output_hook=keep, allow_stdin=False, timeout=900)
    return "".join(shown)


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as file:
        cells = json.load(file)
    manager, client = start_new_kernel(startup_timeout=300)
    try:
        print(json.dumps([output_of(client, cell) for cell in cells]))
    finally:
        manager.shutdown_kernel(now=True)
