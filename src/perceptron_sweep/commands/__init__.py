"""The perceptron-sweep command."""
