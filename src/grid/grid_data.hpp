// What describes any grid, and what a `Grid` holds. Its accessors state each member's contract.
#pragma once

#include <voxelize/grid.hpp>

#include "grid/fields.hpp"
#include "grid/mode_table.hpp"
#include "grid/sizing.hpp"
#include "platform/large_array.hpp"

namespace voxelize {

inline constexpr Color white{255, 255, 255};

/// What a writer must know of the run that made a grid.
struct Provenance {
    std::vector<std::string> files{};     ///< As in `MeshFrame`.
    std::optional<Bounds> mesh_bounds{};  ///< If the run measured them.
    Sizing sizing = Sizing::resolution;
    bool has_default_mode = false;
    bool has_fixed_bounds = false;  ///< So operations leave its extent as it is.
    std::uint64_t fingerprint = 0;  ///< Of a batch's inputs and options, or 0.
};

struct GridHeader {
    Placement placement{};
    Mode mode = Mode::surface;  ///< How it was made.
    Channels channels{};
    float background = 0;
    std::uint64_t voxel_count = 0;
    std::uint64_t triangles_processed = 0;
    std::vector<Warning> warnings{};
    std::vector<std::string> label_names{};
    Matrix4 transform = identity_matrix;
    UpAxis up = UpAxis::y;
    std::vector<std::uint16_t> label_values{};
    std::vector<std::uint64_t> label_voxels{};
    Provenance provenance{};

    [[nodiscard]] GridKind kind() const { return kind_of(mode); }

    /// Whether it can have runs and full boxes.
    [[nodiscard]] bool has_volume() const { return row_of(mode).has_volume; }
};

struct GridData : GridHeader {
    LargeArray<Brick> bricks{};
    std::vector<FullBox> full_boxes{};
    PerField<LargeArray<std::byte>> fields{};

    /// The inside of a level set of several parts, whose own labels end with its band. Its header
    /// is not kept up.
    std::shared_ptr<const GridData> labelled_inside{};
};

/// Counts the voxels of each label, and makes a part of any label that has no name.
void count_labels(GridData& grid);

struct GridAccess {
    static const GridData& data_of(const Grid& grid) { return *grid.data_; }

    /// For a grid that nothing else shares yet.
    static GridData& data_of_fresh(Grid& grid) { return const_cast<GridData&>(*grid.data_); }
};

/// `Grid::field_bytes`, as the field's own type.
template <class T>
std::span<const T> elements_of(const Grid& grid, FieldId id) {
    const LargeArray<std::byte>& bytes = GridAccess::data_of(grid).fields[id];
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

inline auto values_in(const Grid& grid) { return elements_of<float>(grid, FieldId::values); }
inline auto colors_in(const Grid& grid) { return elements_of<Color>(grid, FieldId::color); }
inline auto labels_in(const Grid& grid) { return elements_of<std::uint16_t>(grid, FieldId::label); }

/// `Grid::copy_field_bytes`, into an array of the field's own type.
template <class Array>
void copy_elements(const Grid& grid, FieldId id, const Box& box, Array& out, Order order) {
    grid.copy_field_bytes(field_of(id).name, box, std::as_writable_bytes(std::span(out)), order);
}

}  // namespace voxelize
