#include "read/assimp/assimp.hpp"

namespace voxelize::reading {

VOXELIZE_EMBED_PROGRAM(voxelize_importer_image, VOXELIZE_HELPER_FILE)

}  // namespace voxelize::reading
