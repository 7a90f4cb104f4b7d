"""The VDL tagger that scant ships."""
