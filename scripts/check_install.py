"""Installs the base package outside the checkout, from a wheel and from a git URL, and reads."""

import shutil
import subprocess
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXPECTED = "UNIVERSITI"


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        venv.create(scratch / "env", with_pip=True)
        for name in ("sign.jpg", "label.jpg"):
            shutil.copy(ROOT / "examples" / name, scratch)

        def run(program: str, *arguments: str, status: int = 0) -> subprocess.CompletedProcess[str]:
            command = [str(scratch / "env" / "bin" / program), *arguments]
            done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
            if done.returncode != status:
                raise SystemExit(f"{command} ended with {done.returncode}:\n{done.stderr}")
            return done

        run("pip", "wheel", "--no-deps", str(ROOT))
        [wheel] = scratch.glob("*.whl")
        for source in (str(wheel), f"git+{ROOT.as_uri()}"):
            run("pip", "install", "--no-compile", source)
            if (text := run("literatim", "read", "sign.jpg").stdout.strip()) != EXPECTED:
                raise SystemExit(f"installed from {source}, it read {text!r}")
            run("literatim", "verify", "label.jpg", "Lot KB-40715")
            run("literatim", "verify", "sign.jpg", EXPECTED, "--model", "parseq-mini")
            run("python", "-c", "import torch", status=1)
            if "pip install" not in run("literatim", "train", "--out", "model", status=2).stderr:
                raise SystemExit("train did not name the extra that it lacks")
            run("pip", "uninstall", "--yes", "literatim")
            print(f"installed from {'a wheel' if source == str(wheel) else 'git'}: read {text}")


if __name__ == "__main__":
    main()
