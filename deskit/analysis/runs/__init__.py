"""One run of a model, and its result."""
