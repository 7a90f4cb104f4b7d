"""Build, fetch, describe and compare versioned corpora. `scant.corpus` reads them."""
