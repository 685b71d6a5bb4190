"""Input modelling: fitting distributions to data."""
