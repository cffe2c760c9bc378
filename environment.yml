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

  - blosc
  - cli11
  - draco
  - fast_float
  - fmt
  - libjpeg-turbo
  - libpng
  - libwebp
  - libzip
  - meshoptimizer
  - nlohmann_json
  - pugixml
  - tbb-devel
  - tinyobjloader
  - zlib

  # For <voxelize/openvdb.hpp> and the tests.
  - doctest
  - libboost-devel
  - openvdb 13.*
