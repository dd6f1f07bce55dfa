# From the top of the clone: micromamba create -f environment.yml
# The dependencies, Snakemake among them, stand once, in pyproject.toml.
name: perceptron-sweep
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - pip
  - pip:
      - -e .
