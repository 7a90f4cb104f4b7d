"""Run one property of tests/test_fuzz.py under atheris, which steers it by coverage, until it fails.

pip install atheris
python tools/fuzz.py brat -max_total_time=300
"""

import sys
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
with atheris.instrument_imports(include=["scant"]):
    import test_fuzz

    # scant imports these on first use, which would be too late.
    import scant.formats.books.epub
    import scant.formats.books.html
    import scant.formats.books.tei
    import scant.formats.iob
    import scant.formats.sceneml
    import scant.formats.table
    import scant.models.baselines.scenes.texttiling
    import scant.models.baselines.scenes.trivial
    import scant.models.baselines.vdl.majority
    import scant.models.baselines.vdl.sentence
    import scant.models.registry
    import scant.models.segmenter.model
    import scant.models.tagger.model
    import scant.projects.fix  # noqa: F401

target = getattr(test_fuzz, f"test_{sys.argv.pop(1)}")
atheris.Setup([*sys.argv, "-len_control=0"], target.hypothesis.fuzz_one_input)
atheris.Fuzz()
