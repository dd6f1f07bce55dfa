"""Theory, statistics and the verdict, on arrays."""
