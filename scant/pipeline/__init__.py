"""Steps from Document to Document, run over one text or a library, and what is written of them."""
