"""Output analysis: intervals, the warm-up, and queueing formulas to check them against."""
