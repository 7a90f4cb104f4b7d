"""The name of every experiment. Listing them imports none."""

EXPERIMENTS = {
    # `module:Class` below `scant.experiments`, for a subclass of `Design`.
    "scenes": "scenes:Scenes",
    "vdl-sentence": "vdl:Sentences",
    "vdl-token": "vdl:Tokens",
}

PROTOCOLS = ("books", "thesis", "dev", "split")
