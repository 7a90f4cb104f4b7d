"""Where documents come from: folders, archives, files and versioned releases."""
