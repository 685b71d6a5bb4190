"""The tables that every kind of model shares."""
