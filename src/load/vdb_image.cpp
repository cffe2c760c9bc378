#include "read/helper.hpp"

namespace voxelize::loading {

VOXELIZE_EMBED_PROGRAM(voxelize_vdb_reader_image, VOXELIZE_HELPER_FILE)

}  // namespace voxelize::loading
