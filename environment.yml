# Builds voxelize on any Linux. The scripts fetch it where the system is too old.
name: voxelize
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake >=3.22
  - cxx-compiler
  - gxx 14.* # The newest that nvcc 12.9 takes.
  - ninja
  - pkg-config
  - python 3.12.*

  - assimp
  - blosc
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
