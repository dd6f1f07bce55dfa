"""The simulations. They take and return arrays, and know nothing of the theory."""
