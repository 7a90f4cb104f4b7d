"""The name of every experiment. Listing them imports none."""

EXPERIMENTS = {
    # `module:Class` below `scant.experiments`, for a subclass of `Design`.
    "scenes": "scenes:SceneExperiment",
    "vdl-sentence": "vdl:SentenceExperiment",
    "vdl-token": "vdl:TokenExperiment",
}

PROTOCOLS = ("books", "thesis", "dev", "split")
