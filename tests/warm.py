"""What the commands of `forked` find ready: the slow imports, and a fork server with torch."""

import gc
from importlib import import_module
from pkgutil import iter_modules

from relu_riddles.sandbox.host.launcher import shared_launcher

shared_launcher()
for name in (
    *("nbgrader.apps", "rich.progress", "tomlkit", "z3"),
    *("matplotlib.backends.backend_agg", "sqlalchemy.dialects.sqlite", "sqlite3"),
    *("relu_riddles.cli", "relu_riddles.grading.hidden", "relu_riddles.packs.verify"),
    *("relu_riddles.views.pages", "relu_riddles.views.terminal"),
):
    import_module(name)
for package in ("relu_riddles.course", "relu_riddles.student"):
    for module in iter_modules(import_module(package).__path__, f"{package}."):
        import_module(module.name)
gc.freeze()
