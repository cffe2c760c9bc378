// Reads bytes as a file, and measures the mesh.
#pragma once

#include <doctest/doctest.h>

#include <voxelize/error.hpp>
#include <voxelize/read.hpp>

#include "files.hpp"
#include "support/meshes.hpp"
#include "support/paths.hpp"

namespace voxelize::test {

using Names = std::vector<std::string>;
using Indices = std::vector<std::uint32_t>;
using Doubles = std::vector<double>;

inline constexpr std::string_view three_vertices = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

Mesh read_bytes(const std::string& name, std::string_view bytes, const ReadOptions& options = {});

/// The error's type and message, such as "InputError /a/b.obj: line 1: ...", or "no error".
std::string error_of(const std::filesystem::path& file, const ReadOptions& options = {});
std::string error_of(const std::string& name, std::string_view bytes,
                     const ReadOptions& options = {});

void check_contains(const std::string& text, std::initializer_list<std::string_view> parts);

Names warning_codes(const Mesh& mesh);

/// x, y and z of each corner of each triangle, however the vertices are shared.
Doubles corners_of(const Mesh& mesh);

double area_of(const Mesh& mesh);

/// Negative if the faces look inward.
double volume_of(const Mesh& mesh);

/// A closed shape with no symmetry, whose coordinates float32 holds exactly.
Mesh lopsided();

}  // namespace voxelize::test
