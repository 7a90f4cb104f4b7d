"""Scene models' scores along a text, as in Hatzel and Biemann's Figures 1 and 2."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from scant.corpus.overwriting import require_replaceable
from scant.errors import UsageError
from scant.experiments.design import Observation, Results
from scant.util.checks import require_choice
from scant.util.output import StrPath
from scant.util.plots import picture_format, save_picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def require_plottable(experiment: str, out: StrPath) -> None:
    """For asking before a long run."""
    if experiment != "scenes":
        raise UsageError("--plot is for the experiment `scenes`")
    picture_format(out)
    require_replaceable(out)


def plot_scores(results: Results, out: StrPath, document: str | None = None) -> None:
    """Draw a panel for each model, on one document: by default the last that was scored."""
    require_plottable(results.experiment, out)
    from matplotlib.figure import Figure

    seen = [(row.model, one) for row in results.rows for one in row.documents]
    document = document or seen[-1][1]["id"]
    require_choice("scored document", document, dict.fromkeys(one["id"] for _, one in seen))
    panels = {model: one for model, one in seen if one["id"] == document}
    figure = Figure(figsize=(11, 1 + 1.3 * len(panels)), layout="constrained")
    axes = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for panel, (model, one) in zip(axes, panels.items(), strict=True):
        _draw(panel, one)
        panel.set_title(model, loc="left", fontsize="medium", parse_math=False)
    axes[-1].set_xlabel(f"sentence of {document}", parse_math=False)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=4, frameon=False)
    save_picture(figure, out)


def _draw(panel: "Axes", one: Observation) -> None:
    scores, found = np.array(_numbers(one["percentages"])) / 100, _numbers(one["cuts"])
    top = 1.15 * max(scores.max(), one["threshold"], 0.01)
    panel.vlines(_numbers(one["gold_cuts"]), 0, top, color="#E69F00", linewidth=1.5, label="gold cut")
    panel.plot(scores, color="#0072B2", linewidth=0.8, label="score")
    panel.axhline(one["threshold"], color="grey", linestyle=":", linewidth=0.8, label="threshold")
    panel.plot(found, [0.94 * top] * len(found), "kv", markersize=4, label="predicted cut")
    panel.set(xlim=(0, len(scores)), ylim=(0, top))
    panel.spines[["top", "right"]].set_visible(False)


def _numbers(spaced: str) -> Sequence[int]:
    return list(map(int, spaced.split()))
