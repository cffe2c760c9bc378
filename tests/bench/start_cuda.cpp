// The least that a CUDA program can do, which is the floor for the whole command.
#include <cuda_runtime_api.h>

int main() { return cudaFree(nullptr) == cudaSuccess ? 0 : 1; }
