#include "reading.hpp"

#include <cmath>

#include "mesh/transform.hpp"

namespace voxelize::test {
namespace {

template <class Measure>
double total(const Mesh& mesh, const Measure& measure) {
    const Doubles xyz = corners_of(mesh);
    const auto at = [&](std::size_t i) { return Vec3{xyz[i], xyz[i + 1], xyz[i + 2]}; };
    double sum = 0;
    for (std::size_t i = 0; i < xyz.size(); i += 9) {
        sum += measure(at(i), cross(difference(at(i + 3), at(i)), difference(at(i + 6), at(i))));
    }
    return sum;
}

}  // namespace

Mesh read_bytes(const std::string& name, std::string_view bytes, const ReadOptions& options) {
    return read_mesh(ScratchFolder().write(name, bytes), options);
}

std::string error_of(const std::filesystem::path& file, const ReadOptions& options) {
    try {
        (void)read_mesh(file, options);
    } catch (const InputError& error) {
        return std::string("InputError ") + error.what();
    } catch (const LimitError& error) {
        return std::string("LimitError ") + error.what();
    }
    return "no error";
}

std::string error_of(const std::string& name, std::string_view bytes, const ReadOptions& options) {
    return error_of(ScratchFolder().write(name, bytes), options);
}

void check_contains(const std::string& text, std::initializer_list<std::string_view> parts) {
    for (const std::string_view part : parts) {
        CHECK_MESSAGE(text.find(part) != std::string::npos, text, " lacks ", std::string(part));
    }
}

Names warning_codes(const Mesh& mesh) {
    Names codes;
    for (const Warning& warning : mesh.warnings) codes.push_back(warning.code);
    return codes;
}

Doubles corners_of(const Mesh& mesh) {
    Doubles xyz;
    for (const std::size_t index : mesh.indices) {
        for (std::size_t axis = 0; axis < 3; ++axis)
            xyz.push_back(mesh.positions.at(3 * index + axis));
    }
    return xyz;
}

double area_of(const Mesh& mesh) {
    return total(mesh,
                 [](const Vec3&, const Vec3& normal) { return std::sqrt(dot(normal, normal)); }) /
           2;
}

double volume_of(const Mesh& mesh) { return total(mesh, dot) / 6; }

Mesh lopsided() {
    return {{0.25, -1, 3, 7.5, 0.125, 2, 1, 5.75, 2.5, 2, 1, -4.0625},
            {0, 1, 2, 0, 3, 1, 1, 3, 2, 2, 3, 0}};
}

}  // namespace voxelize::test
