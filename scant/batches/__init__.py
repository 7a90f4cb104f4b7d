"""Long runs over many documents, which survive a bad file, a dead worker and a kill."""
