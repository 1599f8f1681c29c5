# From the checkout: conda env create --file envs/conda.yaml
name: dayweave
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - c-compiler
  - cxx-compiler
  - pip
  - pip:
      - --constraint constraints.txt
      - ..
