# Distributions disagree on these libraries' CMake packages, and some ship broken ones, so each is
# found by its header and its library.
set(libraries)
set(includes)
set(definitions)

# find_reader_library(<name> <header> <library, or "" for none> [REQUIRED])
macro(find_reader_library name header library)
  find_path(VOXELIZE_${name}_INCLUDE ${header} PATH_SUFFIXES stb ${ARGN})
  if(NOT "${library}" STREQUAL "")
    find_library(VOXELIZE_${name}_LIBRARY ${library} ${ARGN})
  endif()
  if(VOXELIZE_${name}_INCLUDE AND (VOXELIZE_${name}_LIBRARY OR "${library}" STREQUAL ""))
    list(APPEND includes ${VOXELIZE_${name}_INCLUDE})
    list(APPEND libraries ${VOXELIZE_${name}_LIBRARY})
    list(APPEND definitions VOXELIZE_HAS_${name})
  else()
    message(STATUS "Textures that need lib${library} will not be read: it was not found")
  endif()
endmacro()

find_reader_library(FAST_FLOAT fast_float/fast_float.h "" REQUIRED)
find_reader_library(JSON nlohmann/json.hpp "" REQUIRED)
find_reader_library(TINYOBJ tiny_obj_loader.h tinyobjloader REQUIRED)
find_reader_library(DRACO draco/compression/decode.h draco REQUIRED)
find_reader_library(MESHOPT meshoptimizer.h meshoptimizer REQUIRED)
find_reader_library(ZIP zip.h zip REQUIRED)
find_reader_library(PUGIXML pugixml.hpp pugixml REQUIRED)
find_reader_library(PNG png.h png REQUIRED)
find_reader_library(JPEG jpeglib.h jpeg REQUIRED)
find_reader_library(STB stb_image.h stb)
find_reader_library(WEBP webp/decode.h webp)
find_package(Iconv REQUIRED)
find_package(ZLIB REQUIRED)

find_path(VOXELIZE_ASSIMP_INCLUDE assimp/Importer.hpp REQUIRED)
find_library(VOXELIZE_ASSIMP_LIBRARY assimp REQUIRED)
voxelize_add_helper(voxelize_importer assimp/importer_image.cpp
  SOURCES assimp/importer_main.cpp assimp/importer_scene.cpp
  INCLUDES ${VOXELIZE_ASSIMP_INCLUDE} LIBRARIES ${VOXELIZE_ASSIMP_LIBRARY})

voxelize_add_component(read
  SOURCES
    read_mesh.cpp formats.cpp foreign.cpp source.cpp bytes.cpp side_files.cpp references.cpp finish.cpp
    encoding.cpp scanner.cpp records.cpp
    polygons.cpp ear_clipper.cpp corner_tree.cpp
    colors.cpp images.cpp masks.cpp textures.cpp
    scene.cpp imported.cpp exclude.cpp xml.cpp
    obj/obj.cpp obj/obj_chunk.cpp obj/obj_materials.cpp obj/mtl.cpp
    off/off.cpp stl/stl.cpp
    ply/ply.cpp ply/ply_header.cpp ply/ply_text.cpp
    gltf/gltf.cpp gltf/gltf_data.cpp gltf/gltf_compression.cpp gltf/gltf_mesh.cpp
    gltf/gltf_materials.cpp gltf/gltf_references.cpp gltf/json.cpp
    3mf/3mf.cpp 3mf/3mf_package.cpp 3mf/3mf_properties.cpp 3mf/3mf_slicers.cpp
    fbx/fbx.cpp fbx/fbx_deformers.cpp fbx/fbx_objects.cpp fbx/fbx_tree.cpp
    urdf/urdf.cpp urdf/primitives.cpp vtk/poly_data.cpp vtk/vtk.cpp vtk/vtp.cpp
    assimp/assimp.cpp assimp/collada.cpp assimp/importer_image.cpp cad/cad.cpp helper.cpp
  LIBRARIES ${libraries} Iconv::Iconv ZLIB::ZLIB)
add_dependencies(voxelize_read voxelize_importer)
target_include_directories(voxelize_read SYSTEM PRIVATE ${includes})
target_compile_definitions(voxelize_read PRIVATE ${definitions})

add_subdirectory(cad)
