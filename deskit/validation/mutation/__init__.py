"""Finding weak checks, by trying small changes to an exercise's solutions on them."""
