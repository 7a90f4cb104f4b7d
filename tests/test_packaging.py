import subprocess
import sys
import zipfile

from conftest import ROOT

import scant


def test_the_wheel_holds_the_data_and_runs_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "-w", "-o", tmp_path, ROOT], check=True, capture_output=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
        names = [name for name in wheel.namelist() if ".dist-info/" not in name]
    assert {"scant/py.typed", "scant/guidelines/sceneml.md"} <= set(names)
    assert all(name.startswith("scant/") and "/." not in name and "__pycache__" not in name for name in names)
    program = "import scant.cli; assert scant.__file__.startswith(%r); scant.cli.main(['corpus', 'verify'])"
    done = subprocess.run(
        [sys.executable, "-c", program % str(tmp_path)], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, "sample@1.0.0: ok" in done.stdout) == (0, True), done.stderr


def test_the_citation_names_this_version():
    assert f"\nversion: {scant.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
