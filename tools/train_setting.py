"""Retrain the shipped model of places, times and links: `python tools/train_setting.py OUT`.

classics@2.0.0 must have been fetched. It needs no GPU, and 10 GB in OUT/checkpoints. If it is stopped, run it
again and it goes on where it was. The model is then in OUT/setting.
"""

import sys
from pathlib import Path

import scant

REVISION = "e2da8e2f811d1448a5b465c236feacd80ffbac7b"

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    out = Path(sys.argv[1])
    settings = {"teacher_revision": REVISION, "checkpoints": str(out / "checkpoints")}
    print(scant.train("setting", "classics@2.0.0", out / "setting", settings=settings).tuned)
