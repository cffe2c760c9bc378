// The helper program in which assimp runs. Its argument is the format, and its input the file.
#include "platform/helper_main.hpp"
#include "read/assimp/importer_scene.hpp"

int main(int count, char** words) {
    return voxelize::serve(count, words, voxelize::reading::import_scene);
}
