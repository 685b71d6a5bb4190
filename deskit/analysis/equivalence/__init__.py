"""Testing whether two models, or two orders of a tie, behave alike."""
