"""What the tests and benchmarks share: the built programs, real databases and real clients."""
