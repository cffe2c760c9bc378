#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cstring>
#include <utility>
#include <voxelize/error.hpp>

#include "grid/bricks.hpp"
#include "grid/grid_data.hpp"

namespace voxelize {
namespace {

Box box_of(const Brick& brick) {
    const Index3& low = brick.origin;
    return {low, {low[0] + 8, low[1] + 8, low[2] + 8}};
}

Box box_of(const FullBox& full) { return full.box; }

Box intersection(const Box& a, const Box& b) {
    Box both;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        both.begin[axis] = std::max(a.begin[axis], b.begin[axis]);
        both.end[axis] = std::min(a.end[axis], b.end[axis]);
    }
    return both;
}

bool contains(const Box& box, const Index3& voxel) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (voxel[axis] < box.begin[axis] || voxel[axis] >= box.end[axis]) return false;
    }
    return true;
}

template <class Visit>
void for_each_voxel(const Box& box, Visit visit) {
    for (std::int32_t x = box.begin[0]; x < box.end[0]; ++x) {
        for (std::int32_t y = box.begin[1]; y < box.end[1]; ++y) {
            for (std::int32_t z = box.begin[2]; z < box.end[2]; ++z) visit(Index3{x, y, z});
        }
    }
}

/// Visits the bricks or full boxes that meet `box` in the layer of bricks that starts at `x`.
template <class Items, class Visit>
void for_each_in_layer(const Items& items, std::int32_t x, const Box& box, Visit visit) {
    const auto last_voxel = [](const auto& item) {
        const Box own = box_of(item);
        return Index3{own.begin[0], own.begin[1], own.end[2] - 1};
    };
    const auto seek = [&](auto from, std::int32_t y) {
        return std::ranges::lower_bound(from, items.end(), Index3{x, y, box.begin[2]}, {},
                                        last_voxel);
    };
    for (auto item = seek(items.begin(), box.begin[1] & ~7); item != items.end();) {
        const Box own = box_of(*item);
        if (own.begin[0] != x || own.begin[1] >= box.end[1]) break;
        if (own.end[2] <= box.begin[2]) {
            item = seek(item, own.begin[1]);
        } else if (own.begin[2] >= box.end[2]) {
            item = seek(item, own.begin[1] + 8);
        } else {
            visit(*item++);
        }
    }
}

/// The bytes of one element. As a type it lets the compiler copy them without a call.
template <std::size_t Size>
using Bytes = std::array<std::byte, Size>;

template <class T>
T start_of(const Element& element) {
    T value;
    std::memcpy(&value, element.data(), sizeof value);
    return value;
}

/// What one field holds at each kind of voxel.
template <class T>
class FieldReader {
public:
    FieldReader(const GridData& grid, const Field& field) : field_(field) {
        const bool is_main = field.flag == nullptr;
        if (is_main && field.scalar == scalar::float32) {
            outside = start_of<T>(field.element_of(grid.background));
            inside = start_of<T>(field.element_of(-grid.background));
        }
        if (field.name != occupancy_field.name && !grid.fields[field.id].empty())
            stored_ = reinterpret_cast<const T*>(grid.fields[field.id].data());
        if (is_main) unstored_ = start_of<T>(field.element_of(1));
        are_boxes_set_ = !is_level_set(grid.kind()) && (is_main || grid.channels.*field.flag);
    }

    [[nodiscard]] T set(std::uint64_t index) const {
        return stored_ != nullptr ? stored_[index] : unstored_;
    }

    [[nodiscard]] T in(const FullBox& full) const {
        return are_boxes_set_ ? start_of<T>(field_.in_full_box(full.label)) : inside;
    }

    T outside{}, inside{};  ///< Where a voxel is not set.

private:
    const Field& field_;
    const T* stored_ = nullptr;
    T unstored_{};
    bool are_boxes_set_;
};

void check_size(std::uint64_t given, std::uint64_t needed) {
    if (given != needed) {
        throw OptionError(fmt::format("the array has {} elements, but needs {}", given, needed));
    }
}

template <class T>
void copy_field(const GridData& grid, const Box& box, std::span<T> out, Order order,
                const Field& field) {
    check_size(out.size(), box.volume());
    const FieldReader<T> reader(grid, field);
    std::ranges::fill(out, reader.outside);
    const Box wanted = intersection(box, {{}, grid.placement.dims});
    if (wanted.volume() == 0) return;

    const auto side = [&](std::size_t axis) {
        return std::int64_t{box.end[axis]} - box.begin[axis];
    };
    using Strides = std::array<std::int64_t, 3>;
    const Strides strides = order == Order::x_fastest ? Strides{1, side(0), side(0) * side(1)}
                                                      : Strides{side(1) * side(2), side(2), 1};
    const auto element = [&](const Index3& voxel) -> T& {
        std::int64_t offset = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            offset += (std::int64_t{voxel[axis]} - box.begin[axis]) * strides[axis];
        }
        return out[static_cast<std::size_t>(offset)];
    };

    const auto copy_full = [&](const FullBox& full) {
        const T value = reader.in(full);
        const std::size_t row_axis = order == Order::x_fastest ? 0 : 2;
        Box rows = intersection(full.box, wanted);
        const std::int32_t length = rows.end[row_axis] - rows.begin[row_axis];
        rows.end[row_axis] = rows.begin[row_axis] + 1;
        for_each_voxel(rows, [&](const Index3& row) { std::fill_n(&element(row), length, value); });
    };
    const auto copy_brick = [&](const Brick& brick) {
        const auto store = [&](unsigned bit, const T& value) {
            const Index3 voxel = voxel_of(brick.origin, bit);
            if (contains(wanted, voxel)) element(voxel) = value;
        };
        for_each_bit(brick.inside, [&](unsigned bit) { store(bit, reader.inside); });
        std::uint64_t index = brick.first;
        for_each_bit(brick.set, [&](unsigned bit) { store(bit, reader.set(index++)); });
    };
    tbb::parallel_for(wanted.begin[0] / 8, (wanted.end[0] + 7) / 8, [&](std::int32_t layer) {
        for_each_in_layer(grid.full_boxes, layer * 8, wanted, copy_full);
        for_each_in_layer(grid.bricks, layer * 8, wanted, copy_brick);
    });
}

/// A `Voxel` from what `pick` takes of each member's reader.
template <class Pick>
Voxel voxel_by(const GridData& grid, Pick pick) {
    return {pick(FieldReader<std::uint8_t>(grid, occupancy_field)) != 0,
            pick(FieldReader<float>(grid, field_of(FieldId::values))),
            pick(FieldReader<std::uint32_t>(grid, field_of(FieldId::count))),
            pick(FieldReader<Normal>(grid, field_of(FieldId::normal))),
            pick(FieldReader<Color>(grid, field_of(FieldId::color))),
            pick(FieldReader<std::uint16_t>(grid, field_of(FieldId::label))),
            pick(FieldReader<std::uint8_t>(grid, field_of(FieldId::alpha))),
            pick(FieldReader<std::uint8_t>(grid, field_of(FieldId::metallic))),
            pick(FieldReader<std::uint8_t>(grid, field_of(FieldId::roughness))),
            pick(FieldReader<Color>(grid, field_of(FieldId::emissive)))};
}

}  // namespace

void count_labels(GridData& grid) {
    const LargeArray<std::byte>& bytes = grid.fields[FieldId::label];
    std::vector<u64> voxels(max_parts + 1);
    for (const u16 label : std::span(reinterpret_cast<const u16*>(bytes.data()), bytes.size() / 2))
        ++voxels[label];
    for (const FullBox& full : grid.full_boxes)
        voxels[full.label] += is_level_set(grid.kind()) ? 0 : full.box.volume();
    const auto add_part = [&](std::size_t label) {
        grid.label_names.push_back(std::to_string(label));
        grid.label_values.push_back(static_cast<u16>(label));
    };
    while (grid.label_values.size() < grid.label_names.size())
        grid.label_values.push_back(static_cast<u16>(grid.label_values.size() + 1));
    std::vector<bool> is_named(voxels.size());
    for (const u16 label : grid.label_values) is_named[label] = true;
    for (std::size_t label = 1; label < voxels.size(); ++label) {
        if (voxels[label] != 0 && !is_named[label]) add_part(label);
    }
    if (grid.label_names.empty()) add_part(1);
    grid.label_voxels.clear();
    for (const u16 label : grid.label_values)
        grid.label_voxels.push_back(std::exchange(voxels[label], 0));
}

Grid::Grid(std::shared_ptr<const GridData> data) : data_(std::move(data)) {}

const Placement& Grid::placement() const { return data_->placement; }
Mode Grid::mode() const { return data_->mode; }
GridKind Grid::kind() const { return data_->kind(); }
Channels Grid::channels() const { return data_->channels; }
float Grid::background() const { return data_->background; }
std::uint64_t Grid::voxel_count() const { return data_->voxel_count; }
std::uint64_t Grid::triangles_processed() const { return data_->triangles_processed; }
const std::vector<Warning>& Grid::warnings() const { return data_->warnings; }
const std::vector<std::string>& Grid::label_names() const { return data_->label_names; }
const std::vector<std::uint16_t>& Grid::label_values() const { return data_->label_values; }
const std::vector<std::uint64_t>& Grid::label_voxels() const { return data_->label_voxels; }
const Matrix4& Grid::transform() const { return data_->transform; }
std::optional<double> Grid::millimetres_per_unit() const {
    return data_->placement.millimetres_per_unit;
}
UpAxis Grid::up() const { return data_->up; }
std::span<const Brick> Grid::bricks() const { return data_->bricks; }
std::span<const FullBox> Grid::full_boxes() const { return data_->full_boxes; }

std::span<const std::byte> Grid::field_bytes(std::string_view name) const {
    if (name == occupancy_field.name) return {};
    return data_->fields[field_named(name).id];
}

Voxel Grid::at(const Index3& index) const {
    const GridData& grid = *data_;
    Voxel voxel{.value = grid.background};
    if (!contains(box(), index)) return voxel;
    const Box one{index, {index[0] + 1, index[1] + 1, index[2] + 1}};
    for_each_in_layer(grid.full_boxes, index[0] & ~7, one, [&](const FullBox& full) {
        voxel = voxel_by(grid, [&](const auto& reader) { return reader.in(full); });
    });
    for_each_in_layer(grid.bricks, index[0] & ~7, one, [&](const Brick& brick) {
        const unsigned bit = bit_of(index);
        if (has_bit(brick.set, bit)) {
            const std::uint64_t element = brick.first + bits_below(brick.set, bit);
            voxel = voxel_by(grid, [&](const auto& reader) { return reader.set(element); });
        } else if (has_bit(brick.inside, bit)) {
            voxel.value = -grid.background;
        }
    });
    return voxel;
}

void Grid::copy_occupancy(const Box& box, std::span<std::uint8_t> out, Order order) const {
    copy_field(*data_, box, out, order, occupancy_field);
}

void Grid::copy_field_bytes(std::string_view name, const Box& box, std::span<std::byte> out,
                            Order order) const {
    const Field& field = field_named(name);
    check_size(out.size(), box.volume() * field.bytes());
    [&]<std::size_t... Sizes>(std::index_sequence<Sizes...>) {
        const auto copy = [&]<class T>(T* first) {
            if (sizeof(T) == field.bytes())
                copy_field(*data_, box, std::span(first, box.volume()), order, field);
        };
        (copy(reinterpret_cast<Bytes<Sizes>*>(out.data())), ...);
    }
    (std::index_sequence<1, 2, 3, 4, sizeof(Element)>{});
}

void Grid::copy_coordinates(std::span<Index3> out) const {
    check_size(out.size(), voxel_count());
    auto next = out.begin();
    for (const Brick& brick : bricks()) {
        for_each_bit(brick.set, [&](unsigned bit) { *next++ = voxel_of(brick.origin, bit); });
    }
    if (is_level_set(kind())) return;
    for (const FullBox& full : full_boxes()) {
        for_each_voxel(full.box, [&](const Index3& voxel) { *next++ = voxel; });
    }
}

}  // namespace voxelize
