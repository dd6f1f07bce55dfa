"""Reading and checking config.yaml."""
