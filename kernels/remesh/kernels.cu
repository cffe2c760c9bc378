// The kernels that link, fair and compact an extracted mesh.
#include "remesh/crossing_steps.hpp"
#include "remesh/fairing_steps.hpp"
#include "remesh/wall_steps.hpp"
#include "runtime/compaction.hpp"
#include "runtime/cuda/launch.cuh"
#include "runtime/persistent_threads.hpp"

namespace voxelize {

VX_KERNEL(ChainEdges);
VX_KERNEL(FindTwins);
VX_KERNEL(CountKept);
VX_KERNEL(MoveKept<MeshVertex>);
VX_KERNEL(MoveKept<Vector<u32>>);
VX_KERNEL(MoveKept<FaceTag>);
VX_KERNEL(MoveKept<u16>);
VX_KERNEL(MoveKept<u8>);
VX_KERNEL(Renumber);

VX_LIST_KERNELS(TrianglesToTest);
VX_KERNEL(CopyCorners);
VX_PUBLISHING_KERNEL(PersistentThreads<MarkCrossingPairs>);

VX_KERNEL(KeyCells);
VX_KERNEL(JoinSiblings);
VX_PUBLISHING_KERNEL(StartFairing);
VX_KERNEL(Relax);
VX_KERNEL(MarkFolds);
VX_PUBLISHING_KERNEL(Retreat);
VX_KERNEL(JoinShells);
VX_KERNEL(SumByKey<ShellTerms>);
VX_PUBLISHING_KERNEL(RemoveCrumbs);

VX_KERNEL(NumberParts);
VX_KERNEL(KeyCorners);
VX_KERNEL(FindMirrors);
VX_KERNEL(PinWalls);
VX_PUBLISHING_KERNEL(CountWithMirrors);
VX_LIST_KERNELS(TrianglesWithMirrors);
VX_KERNEL(MoveMirrors);
VX_KERNEL(KeyParts);
VX_KERNEL(GatherTriangles);

}  // namespace voxelize
