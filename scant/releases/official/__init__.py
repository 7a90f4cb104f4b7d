"""Alrashid and Gaizauskas' ScANT corpus."""
