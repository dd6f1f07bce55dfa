"""Files: the cache, the shards between jobs and the results."""
