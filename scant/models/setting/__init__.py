"""Where and when each scene happens, and how it follows the one before."""
