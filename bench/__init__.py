"""The benchmarks, each beside its baseline."""
