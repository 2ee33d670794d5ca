# What `make geant4` adds to environment.yml. Geant4's CMake package asks for expat and freetype.
name: hepherd
channels:
  - conda-forge
  - nodefaults
dependencies:
  - geant4=11.4.2[build=noqt*]
  - expat
  - freetype
