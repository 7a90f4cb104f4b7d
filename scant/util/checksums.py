"""SHA-256, in hexadecimal."""

import hashlib


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def checksum(text: str) -> str:
    return sha256(text.encode())
