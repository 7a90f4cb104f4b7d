"""Gamma (Mathet, Widlöcher and Métivier, 2015), from pygamma-agreement with its defaults."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

Unit = tuple[int, int, str]
"""Start, end and category."""


def gamma(sides: Sequence[Sequence[Unit]], seed: int = 0) -> float:
    """Every side needs a unit. It does not depend on who is first."""
    from pyannote.core import Segment
    from pygamma_agreement import Continuum

    continuum = Continuum()
    for annotator, units in enumerate(sorted(map(sorted, sides))):
        for start, end, category in units:
            continuum.add(str(annotator), Segment(start, end), category)
    with _seeded_and_quiet(seed):
        return float(continuum.compute_gamma(_dissimilarity()).gamma)


@cache
def _dissimilarity() -> Any:
    """Making one compiles it, which takes seconds."""
    from pygamma_agreement import CombinedCategoricalDissimilarity

    return CombinedCategoricalDissimilarity()


@contextmanager
def _seeded_and_quiet(seed: int) -> Iterator[None]:
    """The library samples from NumPy's global generator, and logs its choice of solver for every sample."""
    state, disabled = np.random.get_state(), logging.root.manager.disable
    np.random.seed(seed % 2**32)
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(disabled)
        np.random.set_state(state)
