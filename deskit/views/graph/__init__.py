"""An event graph as a picture and in words."""
