import os
import shutil
import subprocess
import sys
from pathlib import Path


def test_a_strictly_typed_program_passes_against_the_installed_package(tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*pip, "--no-build-isolation", "--target", tmp_path / "site", Path(__file__).parents[2]], check=True)
    (tmp_path / "app").mkdir()
    shutil.copy(Path(__file__).with_name("user_program.py"), tmp_path / "app")
    # The user's own settings, but for libraries that play no part in our interface and are slow to check.
    (tmp_path / "app/mypy.ini").write_text("[mypy]\n[mypy-matplotlib.*,rich.*,torch.*]\nfollow_imports = skip\n")
    ran = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "user_program.py"],
        cwd=tmp_path / "app",
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stdout
