"""Many runs: replications, sweeps and comparisons of designs."""
