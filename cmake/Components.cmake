# The library is made of components, one for each source folder.
find_package(TBB REQUIRED)
find_package(fmt REQUIRED)

add_library(voxelize)
add_library(voxelize::voxelize ALIAS voxelize)
target_include_directories(voxelize PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(voxelize PUBLIC cxx_std_20)

# Compiles `target` as all of our own code is compiled.
function(voxelize_configure_target target)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 20 CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  # A fused multiply-add rounds differently, and both back ends must give the same bits.
  # An unused value is how `dim3 b = (2, 2, 1)` shows.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Werror=unused-value;-ffp-contract=off;-fno-math-errno>")
  target_link_libraries(${target} PRIVATE TBB::tbb fmt::fmt)
endfunction()

# voxelize_add_component(<name> SOURCES <file>... [LIBRARIES <dependency>...])
function(voxelize_add_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_library(voxelize_${name} OBJECT ${arg_SOURCES})
  voxelize_configure_target(voxelize_${name})
  target_link_libraries(voxelize_${name} PRIVATE ${arg_LIBRARIES})
  target_sources(voxelize PRIVATE $<TARGET_OBJECTS:voxelize_${name}>)
  target_link_libraries(voxelize PRIVATE ${arg_LIBRARIES} TBB::tbb fmt::fmt)
endfunction()
