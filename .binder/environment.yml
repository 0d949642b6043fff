# Binder starts the lab from this file and postBuild.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
