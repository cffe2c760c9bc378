# Builds voxelize and its C++ tests on any Linux. docs/building.md has the commands.
name: voxelize
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake >=3.22
  - cxx-compiler
  - ninja
  - pkg-config

  - assimp
  - cli11
  - doctest
  - draco
  - fast_float
  - fmt
  - libboost-devel
  - libjpeg-turbo
  - libpng
  - libwebp
  - libzip
  - meshoptimizer
  - nlohmann_json
  - openvdb 13.*
  - pugixml
  - tbb-devel
  - tinyobjloader
  - zlib
