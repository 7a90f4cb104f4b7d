"""The page of `scant report`: documents laid out for reading, and the templates that set them."""
