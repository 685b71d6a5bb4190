"""A line as a picture, in tables and in words."""
