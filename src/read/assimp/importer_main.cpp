// The helper program in which assimp runs. Its argument is the format, and its input the file.
#include "read/assimp/importer_scene.hpp"
#include "read/helper/serve.hpp"

int main(int count, char** words) {
    return voxelize::reading::serve(count, words, voxelize::reading::import_scene);
}
