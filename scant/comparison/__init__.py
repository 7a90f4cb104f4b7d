"""What `agree`, `evaluate`, `adjudicate` and `report` share: paired documents, compared by layer."""
