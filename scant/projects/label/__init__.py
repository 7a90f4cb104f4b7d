"""Have a language model, or anybody, label texts through numbered sheets. Nothing here decides a label."""
