"""Installs this checkout, editable, into the Python that runs this: `install.py [EXTRA...]`.

It takes the pinned versions, or else others that have wheels, or else does without Numba.
"""

import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PIP = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]


def pip(*arguments: str, **options: int) -> bool:
    return subprocess.run([*PIP, *arguments], cwd=ROOT, **options).returncode == 0


def without_numba(extras: list[str]) -> list[str]:
    """For where no marker can tell that it has no wheel, as on musl."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needs = list(project["dependencies"])
    for extra in extras:
        for need in project["optional-dependencies"][extra]:
            if need.startswith("tuiplay["):
                needs += without_numba(need.removeprefix("tuiplay[").rstrip("]").split(","))
            else:
                needs.append(need)
    return [need for need in needs if not need.startswith("numba")]


def install(extras: list[str]) -> bool:
    checkout = ["--editable", f".[{','.join(extras)}]" if extras else "."]
    if pip("--only-binary=:all:", "-c", "constraints.txt", *checkout, stderr=subprocess.DEVNULL):
        return True
    print("The pinned versions cannot be installed here. Trying others.", flush=True)
    if pip("--prefer-binary", "--only-binary=numba,llvmlite", *checkout):
        return True
    print("Trying without Numba: long jobs will be slower.", flush=True)
    return pip("--prefer-binary", *without_numba(extras)) and pip("--no-deps", *checkout)


if __name__ == "__main__":
    sys.exit(not install(sys.argv[1:]))
