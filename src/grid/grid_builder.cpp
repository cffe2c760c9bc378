#include "grid/grid_builder.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cstring>

#include "grid/bricks.hpp"

namespace voxelize {
namespace {

u16 first_label(const BrickFields& own) {
    u16 label = 0;
    if (own[FieldId::label] != nullptr) std::memcpy(&label, own[FieldId::label], sizeof label);
    return label;
}

const BrickMask& mask_at(const Buffer<u64>& masks, u64 slot) {
    static constexpr BrickMask none{};
    return masks.size() != 0 ? reinterpret_cast<const BrickMask*>(masks.data())[slot] : none;
}

Index3 origin_at(const Chunk& chunk, u64 slot) {
    return to_index3(brick_of(chunk.keys.data()[slot]) * 8);
}

BrickFields fields_at(const Chunk& chunk, u64 slot) {
    BrickFields own{};
    if (chunk.offsets.size() == 0) return own;
    for (const Field& field : fields) {
        if (chunk.fields[field.id].size() != 0)
            own[field.id] =
                chunk.fields[field.id].data() + chunk.offsets.data()[slot] * field.bytes();
    }
    return own;
}

template <class Visit>
void for_each_slot(const Chunk& chunk, Visit visit) {
    tbb::parallel_for(tbb::blocked_range<u64>(0, chunk.keys.size(), 8192), [&](const auto& slots) {
        for (u64 slot = slots.begin(); slot < slots.end(); ++slot) visit(slot);
    });
}

GridBuilder builder_for(GridHeader header, const std::vector<Chunk>& chunks) {
    u64 bricks = 0;
    u64 values = 0;
    for (const Chunk& chunk : chunks) {
        bricks += chunk.keys.size();
        values += chunk.packed_voxels;
    }
    return {std::move(header), bricks, values};
}

}  // namespace

GridBuilder::GridBuilder(GridHeader header, u64 bricks, u64 values)
    : grid_{std::move(header)}, fields_(fields_in(grid_.kind(), grid_.channels)) {
    grid_.bricks.reserve(bricks);
    for (const Field& field : fields_) grid_.fields[field.id].reserve(values * field.bytes());
}

Box GridBuilder::clipped(const Index3& origin, i32 bricks) const {
    return {origin, to_index3(lower(to_point(origin) + Point{8, 8, 8 * bricks},
                                    to_point(grid_.placement.dims)))};
}

bool GridBuilder::is_plain(const Index3& origin, u64 set, u64 inside,
                           const BrickFields& own) const {
    if (!grid_.has_volume()) return false;
    const u64 volume = clipped(origin, 1).volume();
    if (is_level_set(grid_.kind())) return set == 0 && inside == volume;
    return set == volume && std::ranges::all_of(fields_, [&](const Field& field) {
               const std::byte* const first = own[field.id];
               const Element plain = field.in_full_box(first_label(own));
               return std::memcmp(first, plain.data(), field.bytes()) == 0 &&
                      std::memcmp(first, first + field.bytes(), (set - 1) * field.bytes()) == 0;
           });
}

GridBuilder::Content GridBuilder::content_of(const Index3& origin, u64 set, const BrickMask& inside,
                                             const BrickFields& own) const {
    const u64 inside_count = is_level_set(grid_.kind()) && set == 0 ? bit_count(inside) : 0;
    if (set + inside_count == 0) return Content::empty;
    return is_plain(origin, set, inside_count, own) ? Content::plain : Content::mixed;
}

void GridBuilder::grow(u64 bricks, u64 values) {
    grid_.bricks.resize(bricks);
    value_count_ = values;
    for (const Field& field : fields_) grid_.fields[field.id].resize(values * field.bytes());
}

void GridBuilder::copy_fields(const BrickFields& own, u64 first, u64 count) {
    for (const Field& field : fields_) {
        if (own[field.id] != nullptr)
            std::copy_n(own[field.id], count * field.bytes(),
                        grid_.fields[field.id].data() + first * field.bytes());
    }
}

void GridBuilder::add_brick(const Index3& origin, const BrickMask& set, const BrickMask& inside,
                            const BrickFields& own) {
    const u64 count = bit_count(set);
    const Content content = content_of(origin, count, inside, own);
    if (content == Content::plain) add_run(origin, 1, count != 0 ? first_label(own) : 0);
    if (content != Content::mixed) return;
    const u64 first = value_count_;
    grow(grid_.bricks.size() + 1, first + count);
    grid_.bricks.back() = {origin, set, inside, first};
    copy_fields(own, first, count);
}

void GridBuilder::add_chunk(const Chunk& chunk, const FetchField& fetch) {
    struct Place {
        u64 first;
        u32 brick;  ///< Among the chunk's that are kept.
        u16 count;
        Content content;
    };
    LargeArray<Place> places(chunk.keys.size());
    for_each_slot(chunk, [&](u64 slot) {
        Place& place = places[slot];
        place.count = static_cast<u16>(bit_count(mask_at(chunk.set, slot)));
        place.content = content_of(origin_at(chunk, slot), place.count, mask_at(chunk.inside, slot),
                                   fields_at(chunk, slot));
    });

    if (chunk.inside_labels.size() != 0) add_labelled_inside(chunk);
    const u16* const run_labels = is_level_set(grid_.kind()) ? nullptr : chunk.run_labels.data();
    const u64 first_brick = grid_.bricks.size();
    const u64 first_value = value_count_;
    u32 kept = 0;
    u64 values = first_value;
    for (u64 slot = 0; slot < places.size(); ++slot) {
        Place& place = places[slot];
        if (place.content == Content::mixed) {
            place.brick = kept++;
            place.first = std::exchange(values, values + place.count);
        } else if (place.content == Content::plain) {
            add_run(origin_at(chunk, slot), 1,
                    place.count != 0 ? first_label(fields_at(chunk, slot)) : 0);
        }
        if (chunk.runs.size() == 0 || chunk.runs.data()[slot] == 0) continue;
        const auto [x, y, z] = origin_at(chunk, slot);
        add_run({x, y, z + 8}, chunk.runs.data()[slot],
                run_labels != nullptr ? run_labels[slot] : 0);
    }

    grow(first_brick + kept, values);
    for_each_slot(chunk, [&](u64 slot) {
        const Place& place = places[slot];
        if (place.content != Content::mixed) return;
        grid_.bricks[first_brick + place.brick] = {origin_at(chunk, slot), mask_at(chunk.set, slot),
                                                   mask_at(chunk.inside, slot), place.first};
        copy_fields(fields_at(chunk, slot), place.first, place.count);
    });
    if (!fetch || values == first_value) return;
    for (const Field& field : fields_) {
        fetch(field.id, grid_.fields[field.id].data() + first_value * field.bytes(),
              (values - first_value) * field.bytes());
    }
}

void GridBuilder::add_labelled_inside(const Chunk& chunk) {
    if (!labelled_inside_) {
        labelled_inside_ = std::make_unique<GridBuilder>(
            GridHeader{grid_.placement, Mode::solid, {.label = true}}, 0, 0);
    }
    BrickFields own{};
    own[FieldId::label] = reinterpret_cast<const std::byte*>(chunk.inside_labels.data());
    for (u64 slot = 0; slot < chunk.keys.size(); ++slot) {
        const auto [x, y, z] = origin_at(chunk, slot);
        labelled_inside_->add_brick({x, y, z}, mask_at(chunk.inside, slot), {}, own);
        own[FieldId::label] += sizeof(u16) * bit_count(mask_at(chunk.inside, slot));
        if (const u16 run = chunk.runs.data()[slot]; run != 0)
            labelled_inside_->add_run({x, y, z + 8}, run, chunk.run_labels.data()[slot]);
    }
}

Grid GridBuilder::finish() {
    if (labelled_inside_)
        grid_.labelled_inside = std::make_shared<GridData>(std::move(labelled_inside_->grid_));
    return Grid(std::make_shared<GridData>(std::move(grid_)));
}

void GridBuilder::download_chunk(const Chunk& chunk, Backend& gpu, Backend& host) {
    if (grid_.has_volume() && !is_level_set(grid_.kind()))
        return add_chunk(chunk.copied_to(host, gpu));
    // No brick that has values can be plain, so the fields go straight to their place.
    Chunk masks = chunk.view();
    masks.offsets = {};
    masks.fields = {};
    add_chunk(masks.copied_to(host, gpu), [&](FieldId id, std::byte* to, u64 bytes) {
        gpu.copy(to, chunk.fields[id].data(), bytes);
        gpu.wait();
    });
}

void GridBuilder::add_run(const Index3& origin, i32 bricks, u16 label) {
    const Box box = clipped(origin, bricks);
    if (!grid_.full_boxes.empty()) {
        FullBox& last = grid_.full_boxes.back();
        if (last.label == label &&
            Index3{last.box.begin[0], last.box.begin[1], last.box.end[2]} == origin) {
            last.box.end = box.end;
            return;
        }
    }
    grid_.full_boxes.push_back({box, label});
}

Grid assemble(GridHeader header, std::vector<Chunk> chunks) {
    GridBuilder builder = builder_for(std::move(header), chunks);
    for (Chunk& chunk : chunks) builder.add_chunk(std::exchange(chunk, {}));
    return builder.finish();
}

Grid download(GridHeader header, const std::vector<Chunk>& chunks, Backend& gpu) {
    const std::shared_ptr<Backend> host = make_cpu_backend({});
    GridBuilder builder = builder_for(std::move(header), chunks);
    for (const Chunk& chunk : chunks) builder.download_chunk(chunk, gpu, *host);
    return builder.finish();
}

u64 assembled_bytes(const Chunk& chunk) {
    return chunk.bytes() - chunk.set.bytes() - chunk.inside.bytes() +
           chunk.keys.size() * sizeof(Brick);
}

}  // namespace voxelize
