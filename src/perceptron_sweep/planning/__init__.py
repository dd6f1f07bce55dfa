"""From a config to jobs, and what they cost."""
