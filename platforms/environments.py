"""The Python environments that `make platforms` tries. Each is made once, in `.platforms/`.

They need micromamba on the PATH. Those for Windows also need Wine.
"""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HOME = Path(__file__).resolve().parents[1] / ".platforms"
KERNEL = ["ipykernel"]
# The versions that Colab has, where they could clash with ours.
COLAB = ["pytest==8.4.2", "ipython==7.34.0", "ipykernel==6.17.1", "psutil==5.9.5", "matplotlib"]


def call(*command: object, **options) -> str:
    """Run a step of the set-up, and stop with its output if it fails."""
    words = list(map(str, command))
    done = subprocess.run(
        words, input="", capture_output=True, text=True, errors="replace", **options
    )
    if done.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout


def conda(folder: Path, *arguments: str) -> None:
    if not shutil.which("micromamba"):
        sys.exit("This needs micromamba on the PATH, to install small builds of torch.")
    call("micromamba", "create", "--yes", "--prefix", folder, "-c", "conda-forge", *arguments)


@dataclass(frozen=True)
class Linux:
    """Python from conda-forge, which also has small builds of torch, and the rest from pip."""

    name: str
    from_conda: list[str]
    from_pip: list[str]

    @property
    def folder(self) -> Path:
        return HOME / self.name

    @property
    def variables(self) -> dict[str, str]:
        return {**os.environ, "PATH": f"{self.folder / 'bin'}:{os.defpath}"}

    def command(self, program: str) -> list[str]:
        return [str(self.folder / "bin" / program)]

    def path(self, path: Path) -> str:
        return str(path)

    def create(self) -> None:
        conda(self.folder, "pip", *self.from_conda)
        call(*self.command("python"), "-m", "pip", "install", *self.from_pip)
        (self.folder / "before.json").write_text(json.dumps(self.packages()))

    def first_packages(self) -> dict[str, str]:
        return json.loads((self.folder / "before.json").read_text())

    def packages(self) -> dict[str, str]:
        listed = call(*self.command("python"), "-m", "pip", "list", "--format=json")
        return {package["name"]: package["version"] for package in json.loads(listed)}

    def make_ready_for(self, wheel: Path) -> None:
        """Take out all that an earlier run added. The notebook's first cell installs the wheel."""
        if added := self.packages().keys() - self.first_packages().keys():
            call(*self.command("python"), "-m", "pip", "uninstall", "--yes", *added)


@dataclass(frozen=True)
class Wine:
    """A virtual environment of Windows Python, in a folder with a space and an accent."""

    name: str
    from_pip: list[str]

    @property
    def folder(self) -> Path:
        return HOME / self.name

    @property
    def venv(self) -> Path:
        return self.folder / "Zoë env"

    @property
    def variables(self) -> dict[str, str]:
        no_dialogs = "mscoree=;mshtml=;winedbg.exe=d"
        wine = {"WINEPREFIX": str(HOME / "wine-prefix"), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
        return {**os.environ, **wine, "WINEDLLOVERRIDES": no_dialogs}

    def command(self, program: str) -> list[str]:
        return ["wine", str(self.venv / "Scripts" / f"{program}.exe")]

    def path(self, path: Path) -> str:
        return "Z:" + str(path).replace("/", "\\")

    def create(self) -> None:
        if not shutil.which("wine"):
            call("apt-get", "update")
            call("apt-get", "install", "--yes", "--no-install-recommends", "wine", "wine64")
        python = HOME / "windows-python"
        if not python.exists():
            # Later versions ask Windows for facts that Wine 8 cannot give.
            conda(python, "--platform", "win-64", "python=3.11")
            call(sys.executable, "-m", "pip", "install", "--target", HOME / "uv", "uv")
        call("wine", "winecfg", "-v", "win10", env=self.variables)
        self.folder.mkdir(exist_ok=True)
        call("wine", python / "python.exe", "-m", "venv", self.path(self.venv), env=self.variables)
        # OpenMP pins its threads by a call that Wine 8 lacks.
        pinning = "import os\nos.environ['KMP_AFFINITY'] = 'disabled'\n"
        (self.venv / "Lib" / "site-packages" / "sitecustomize.py").write_text(pinning)

    def make_ready_for(self, wheel: Path) -> None:
        """uv fetches the libraries for Windows. pip then installs the wheel from within cmd."""
        site = self.venv / "Lib" / "site-packages"
        target = ["--python-platform", "windows", "--python-version", "3.11", "--target", site]
        call(HOME / "uv" / "bin" / "uv", "pip", "install", *target, wheel, *self.from_pip)
        call(HOME / "uv" / "bin" / "uv", "pip", "uninstall", "--target", site, "relu-riddles")
        shutil.copy(wheel, self.folder)
        line = f'"{self.venv.name}\\Scripts\\python" -m pip install --no-index {wheel.name}'
        (self.folder / "install.bat").write_text(line, "cp437")
        call("wine", "cmd", "/c", "install.bat", cwd=self.folder, env=self.variables)


Environment = Linux | Wine

ENVIRONMENTS: list[Environment] = [
    Linux("oldest", ["python=3.11"], ["torch==2.2.2", "numpy<2", *KERNEL]),  # several GB
    Linux("newest", ["python=3.13", "pytorch-cpu=2.14"], KERNEL),
    Linux("colab-like", ["python=3.13", "pytorch-cpu=2.10"], COLAB),
    # numpy 2 calls a C function that Wine 8 lacks.
    Wine("wine", ["torch==2.13.0", "numpy<2", *KERNEL]),
]


def prepared(environment: Environment) -> Environment:
    if not (done := environment.folder / "created").exists():
        HOME.mkdir(exist_ok=True)
        shutil.rmtree(environment.folder, ignore_errors=True)
        environment.create()
        done.touch()
    return environment
