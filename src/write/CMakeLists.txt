find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(BLOSC_INCLUDE_DIR blosc.h REQUIRED)
find_library(BLOSC_LIBRARY blosc REQUIRED)

# OpenVDB's own find module turns BUILD_SHARED_LIBS on and brings another module for TBB.
find_path(OPENVDB_INCLUDE_DIR openvdb/openvdb.h REQUIRED)
find_library(OPENVDB_LIBRARY openvdb REQUIRED)
set(openvdb_libraries ${OPENVDB_LIBRARY})
file(STRINGS ${OPENVDB_INCLUDE_DIR}/openvdb/version.h uses_imath
  REGEX "^#define OPENVDB_USE_IMATH_HALF")
if(uses_imath)
  find_library(IMATH_LIBRARY NAMES Imath Imath-3_1 REQUIRED)
  list(APPEND openvdb_libraries ${IMATH_LIBRARY})
endif()

voxelize_add_component(write
  SOURCES
    binvox.cpp colors.cpp deflate.cpp dense.cpp formats.cpp gzip.cpp json.cpp mha.cpp nifti.cpp nrrd.cpp nvdb.cpp obj.cpp
    palette.cpp pieces.cpp ply.cpp png.cpp png_image.cpp raw.cpp segments.cpp
    sparse.cpp vdb.cpp vdb_grids.cpp vdb_tree.cpp vox.cpp vti.cpp write.cpp
    3mf.cpp glb.cpp mesh_files.cpp obj_mesh.cpp ply_mesh.cpp stl.cpp npz.cpp vdb_header.cpp
    doomed.cpp earlier.cpp inner_colors.cpp mark.cpp names.cpp
  LIBRARIES ${BLOSC_LIBRARY} PNG::PNG ZLIB::ZLIB ${VOXELIZE_PUGIXML_LIBRARY})
target_link_libraries(voxelize_write PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(voxelize_write SYSTEM PRIVATE
  ${OPENVDB_INCLUDE_DIR} ${BLOSC_INCLUDE_DIR} ${VOXELIZE_PUGIXML_INCLUDE})

# It is slow to compile, and the program has no use for it.
voxelize_add_component(openvdb SOURCES to_openvdb.cpp LIBRARIES ${openvdb_libraries})
target_include_directories(voxelize_openvdb SYSTEM PRIVATE ${OPENVDB_INCLUDE_DIR})
