"""Earlier releases, from the project's history."""

import os
import subprocess
from pathlib import Path

FORMAT_1 = "9c4c650"


def format_1(folder):
    """Unpacks it there. Gives the variables that make the command that of format 1."""
    folder.mkdir(exist_ok=True)
    archive = subprocess.run(
        ["git", "archive", FORMAT_1], cwd=Path(__file__).parents[2], capture_output=True, check=True
    )
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    return {"PYTHONPATH": os.pathsep.join(map(str, [folder / "src", *(folder / "services").iterdir()]))}
