"""Retrain the shipped VDL tagger: `python tools/train_vdl.py NOVELS OUT`.

NOVELS is a folder with the files that classics@1.0.0 was cut from, whose addresses are in its manifest. The
teachers label the books of the train split, and no other. It takes minutes on a GPU and hours without one.
"""

from retraining import retrain

SETTINGS = {"unlabelled": "classics-train-books", "teachers": 5, "epochs": 20}

if __name__ == "__main__":
    retrain("vdl", SETTINGS, other_books={}, usage=__doc__)
