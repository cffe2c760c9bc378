#include "load/canvas.hpp"

#include <fmt/format.h>

#include "grid/grid_builder.hpp"
#include "load/headers.hpp"
#include "platform/host_memory.hpp"

namespace voxelize::loading {
namespace {

/// A bit for each line along z that `box` has in its column of bricks.
u64 lines_of(const Box& box) {
    const u64 along_y = ((u64{1} << (box.end[1] - box.begin[1])) - 1) << (box.begin[1] & 7);
    u64 lines = 0;
    for (i32 x = box.begin[0]; x < box.end[0]; ++x) lines |= along_y << 8 * (x & 7);
    return lines;
}

}  // namespace

Canvas::Canvas(const Request& request, Description description, const ValueRange& range)
    : request_(request), header_(std::move(description.header)) {
    check_options(Options{.placement = header_.placement});
    description.meaning.threshold = request.threshold;
    classifier_ = classify(description.meaning, range, header_);
    if (request.choose_channels) header_.channels = request.choose_channels(header_.channels);
    if (!header_.channels.label) {
        classifier_.is_label = false;
        header_.label_names.clear();
        header_.label_values.clear();
    }
    fields_ = fields_in(header_.kind(), header_.channels);
}

void Canvas::check_background(float value) const {
    if (!request_.threshold || !classifier_.is_set(value)) return;
    throw OptionError(fmt::format(
        "`threshold` would set the file's background of {:g} too, which has no end", value));
}

Canvas::Column& Canvas::column_at(const Index3& voxel) {
    const std::scoped_lock lock(mutex_);
    const auto [column, is_new] = columns_.try_emplace({voxel[0] & ~7, voxel[1] & ~7});
    if (is_new) reserve(2 * sizeof(Column));
    return column->second;
}

// The grid needs about as much again as the canvas holds.
void Canvas::reserve(std::uint64_t bytes) {
    constexpr int step = 25;
    const std::uint64_t held = held_bytes_ += bytes;
    if (held >> step == (held - bytes) >> step || held <= free_host_memory()) return;
    throw LimitError("its voxels do not fit in this machine's memory");
}

void Canvas::Brush::move_to(const Index3& voxel) {
    const Range grid = to_range({{}, canvas_.header_.placement.dims});
    if (!grid.contains(to_point(voxel))) fail_damaged("a voxel is outside the grid");
    bounds_ = voxels_of(to_point(voxel) >> 3) & grid;
    const auto [cell, is_new] = canvas_.column_at(voxel).cells.try_emplace(bounds_.low.z);
    if (is_new) canvas_.reserve(sizeof(Cell));
    cell_ = &cell->second;
}

inline Canvas::Cell& Canvas::Brush::cell_of(const Index3& voxel) {
    if (cell_ == nullptr || !bounds_.contains(to_point(voxel))) move_to(voxel);
    return *cell_;
}

void Canvas::add_field(Cell& cell, const Field& field) {
    const std::size_t bytes = brick_voxels * field.bytes();
    reserve(bytes);
    cell.fields[field.id] = std::make_unique_for_overwrite<std::byte[]>(bytes);
    std::byte* const elements = cell.fields[field.id].get();
    std::memcpy(elements, field.in_full_box(0).data(), field.bytes());
    for (std::size_t done = field.bytes(); done < bytes; done *= 2)
        std::memcpy(elements + done, elements, done);
}

void Canvas::Brush::store(const Index3& voxel, const Field& field, const void* element) {
    if (!field.is_in(canvas_.header_.kind(), canvas_.header_.channels)) return;
    Cell& cell = cell_of(voxel);
    if (!cell.fields[field.id]) canvas_.add_field(cell, field);
    std::memcpy(&cell.fields[field.id][bit_of(voxel) * field.bytes()], element, field.bytes());
}

void Canvas::Brush::paint(const Index3& voxel, float value, bool is_active) {
    const Classifier& classifier = canvas_.classifier_;
    const bool is_inside = classifier.is_inside(value);
    const bool is_set = classifier.is_set(value) && (is_active || !keeps_values_);
    if (!is_inside && !is_set) return;
    Cell& cell = cell_of(voxel);
    const unsigned bit = bit_of(voxel);
    cell.inside[bit / 64] |= u64{is_inside} << bit % 64;
    if (!is_set) return;
    cell.set[bit / 64] |= u64{1} << bit % 64;
    if (keeps_values_) {
        if (!cell.fields[FieldId::values]) canvas_.add_field(cell, field_of(FieldId::values));
        std::memcpy(&cell.fields[FieldId::values][bit * sizeof value], &value, sizeof value);
    }
    if (!classifier.is_label) return;
    const auto label = static_cast<u16>(clamped<float>(value, 0, max_parts));
    store(voxel, field_of(FieldId::label), &label);
}

void Canvas::Brush::fill(Box box, float value, bool is_active, std::uint16_t label) {
    const Classifier& classifier = canvas_.classifier_;
    const GridKind kind = canvas_.header_.kind();
    const Index3& dims = canvas_.header_.placement.dims;
    const bool is_set = classifier.is_set(value) && (is_active || !has_values(kind));
    const Range range = to_range(box) & to_range({{}, dims});
    if (range.empty() || (!is_set && !classifier.is_inside(value))) return;
    box = to_box(range);
    if (classifier.is_label) label = static_cast<u16>(clamped<float>(value, 0, max_parts));
    const auto paint_between = [&](i32 bottom, i32 top) {
        if (bottom >= top) return;
        for_each_point({{range.low.x, range.low.y, bottom}, {range.high.x, range.high.y, top - 1}},
                       [&](Point voxel) {
                           paint(to_index3(voxel), value, is_active);
                           if (label != 0)
                               store(to_index3(voxel), field_of(FieldId::label), &label);
                       });
    };
    const i32 bottom = (box.begin[2] + 7) & ~7;
    const i32 top = box.end[2] == dims[2] ? (dims[2] + 7) & ~7 : box.end[2] & ~7;
    const bool is_plain =
        !is_set || !has_values(kind) || (kind == GridKind::fraction && value == 1);
    if (!is_plain || bottom >= top) return paint_between(box.begin[2], box.end[2]);
    paint_between(box.begin[2], bottom);
    paint_between(top, box.end[2]);
    for (i32 x = box.begin[0]; x < box.end[0]; x = (x & ~7) + 8) {
        for (i32 y = box.begin[1]; y < box.end[1]; y = (y & ~7) + 8) {
            canvas_.add_lines(
                {{x, y, bottom},
                 {least((x & ~7) + 8, box.end[0]), least((y & ~7) + 8, box.end[1]), top}},
                canvas_.header_.channels.label ? label : u16{0});
        }
    }
}

void Canvas::add_lines(const Box& box, std::uint16_t label) {
    std::vector<Edge>& edges = column_at(box.begin).edges;
    const u64 lines = lines_of(box);
    if (!edges.empty() && edges.back().z == box.begin[2] && edges.back().lines == lines &&
        edges.back().label == label) {
        edges.back().z = box.end[2];
        return;
    }
    reserve(2 * sizeof(Edge));
    edges.push_back({box.begin[2], true, label, lines});
    edges.push_back({box.end[2], false, label, lines});
}

void Canvas::FullLines::cross(const Edge& edge) {
    for (u64 lines = edge.lines; lines != 0; lines &= lines - 1) {
        const i32 line = lowest_bit(lines);
        depths[line] += edge.opens ? 1 : -1;
        mask = depths[line] > 0 ? mask | u64{1} << line : mask & ~(u64{1} << line);
        if (edge.label != 0) labels[line] = edge.opens ? edge.label : 0;
    }
}

void Canvas::build_brick(GridBuilder& builder, const Index3& origin, const Cell& cell,
                         const FullLines& full) {
    BrickMask set = cell.set;
    BrickMask inside = cell.inside;
    BrickMask& filled = is_level_set(header_.kind()) ? inside : set;
    const BrickMask within = mask_within(origin, header_.placement.dims);
    for (u64 lines = full.mask; lines != 0; lines &= lines - 1) {
        const i32 line = lowest_bit(lines);
        filled[line / 8] |= u64{0xFF} << line % 8 * 8 & within[line / 8];
    }
    PerField<std::array<std::byte, brick_voxels * sizeof(Element)>> packed;
    BrickFields own{};
    for (const Field& field : fields_) {
        const std::size_t size = field.bytes();
        const std::byte* const stored = cell.fields[field.id].get();
        const Element plain = field.in_full_box(0);
        std::byte* next = packed[field.id].data();
        own[field.id] = next;
        for_each_bit(set, [&](unsigned bit) {
            const void* element = stored != nullptr ? stored + bit * size : plain.data();
            if (field.id == FieldId::label && (full.mask >> bit / 8 & 1) != 0 &&
                full.labels[bit / 8] != 0)
                element = &full.labels[bit / 8];
            std::byte* const to = std::exchange(next, next + size);
            // A copy of a known size is no call.
            size == sizeof(float) ? std::memcpy(to, element, sizeof(float))
                                  : std::memcpy(to, element, size);
        });
    }
    builder.add_brick(origin, set, inside, own);
}

void Canvas::build_column(GridBuilder& builder, Index3 origin, Column& column) {
    const Index3& dims = header_.placement.dims;
    std::ranges::sort(column.edges, {},
                      [](const Edge& edge) { return std::pair(edge.z, edge.opens); });
    const u64 all_lines =
        lines_of({origin, {least(origin[0] + 8, dims[0]), least(origin[1] + 8, dims[1]), 0}});
    FullLines full;
    auto edge = column.edges.begin();
    auto cell = column.cells.begin();
    for (i32& z = origin[2]; z < dims[2];) {
        for (; edge != column.edges.end() && edge->z == z; ++edge) full.cross(*edge);
        if (cell != column.cells.end() && cell->first == z) {
            build_brick(builder, origin, (cell++)->second, full);
            z += 8;
            continue;
        }
        const i32 end = least(edge != column.edges.end() ? edge->z : (dims[2] + 7) & ~7,
                              cell != column.cells.end() ? cell->first : INT32_MAX);
        const bool is_run =
            full.mask == all_lines && header_.has_volume() &&
            std::ranges::count(full.labels, full.labels[0]) >= count_bits(all_lines);
        if (is_run) builder.add_run(origin, (end - z) / 8, full.labels[0]);
        for (; !is_run && full.mask != 0 && z < end; z += 8) {
            reserve(sizeof(Brick) +
                    brick_voxels * bytes_per_voxel(header_.kind(), header_.channels));
            build_brick(builder, origin, {}, full);
        }
        z = end;
    }
}

Grid Canvas::finish() {
    header_.warnings = request_.source.take_warnings();
    u64 bricks = 0;
    u64 values = 0;
    for (const auto& [corner, column] : columns_) {
        bricks += column.cells.size();
        for (const auto& [z, cell] : column.cells) values += bit_count(cell.set);
    }
    GridBuilder builder(header_, bricks, values);
    for (std::size_t done = 0; !columns_.empty(); ++done) {
        if (done % 256 == 0) request_.source.report(reading::done::assembling);
        auto column = columns_.extract(columns_.begin());
        build_column(builder, {column.key()[0], column.key()[1], 0}, column.mapped());
    }
    Grid grid = builder.finish();
    GridAccess::data_of_fresh(grid).voxel_count = count_set_voxels(grid);
    if (header_.channels.label) count_labels(GridAccess::data_of_fresh(grid));
    return grid;
}

}  // namespace voxelize::loading
