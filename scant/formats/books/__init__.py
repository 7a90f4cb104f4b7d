"""Books in markup. Each reader fills a `BookDraft`, from which the text and its chapters are made."""
