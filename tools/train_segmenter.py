"""Retrain the shipped scene segmenter: `python tools/train_segmenter.py NOVELS OUT`.

NOVELS is a folder with the files that classics@1.0.0 was cut from, whose addresses are in its manifest, and
those in OTHER_BOOKS. The teachers label these and the books of the train split, and no other.
"""

from retraining import retrain

from scant.corpus.manifest import Original

SETTINGS = {"unlabelled": "books", "teachers": 5, "epochs": 36}
LITBANK = (
    "https://raw.githubusercontent.com/dbamman/litbank/3e50db0ffc033d7ccbb94f4d88f6b99210328ed8/original"
)
OTHER_BOOKS = {
    "1327_elizabeth_and_her_german_garden.txt": (
        "60164759791372183711037b684e8d2b3dcecb8140f98606dce462a6454156c3"
    ),
    "238_dear_enemy.txt": "f86316f2360fff283ac5dd93b59013ef2fcd9bdca317a66985ed106aeb81839b",
    "876_life_in_the_ironmills_or_the_korl_woman.txt": (
        "48db9d8a09ba5c34ddf9571f37d1aeaad055344d7f5f6b4a5b9f3c13a6998342"
    ),
}

if __name__ == "__main__":
    others = {name: Original(f"{LITBANK}/{name}", digest) for name, digest in OTHER_BOOKS.items()}
    retrain("segmenter", SETTINGS, other_books=others, usage=__doc__)
