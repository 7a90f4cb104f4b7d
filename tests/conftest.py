import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def shared_data():
    """Novels and other people's annotations, which the repository may not hold."""
    folder = Path(os.environ.get("SCANT_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"no outside test data in {folder}; set SCANT_TEST_DATA")
    return folder
