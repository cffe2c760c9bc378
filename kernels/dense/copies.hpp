// What the dense and the listed copies of results have in common.
#pragma once

#include <cstring>
#include <voxelize/many.hpp>

#include "dense/on_stream.hpp"
#include "dense/steps.hpp"
#include "grid/chunked_grid.hpp"
#include "runtime/job_queues.hpp"

namespace voxelize {

/// Their one back end.
inline Backend& backend_of(std::span<const DeviceGrid> grids) {
    Backend& backend = ChunkedGrid::of(grids.front()).backend();
    for (const DeviceGrid& grid : grids) {
        if (&ChunkedGrid::of(grid).backend() != &backend)
            throw OptionError("grids that are copied together must be from one voxelizer");
    }
    return backend;
}

/// Calls `queue_steps(index, queue)` for each of `count` grids, whose steps share launches.
template <class QueueSteps>
void launch_for_each(Backend& backend, std::size_t count, QueueSteps queue_steps) {
    if (count == 1) return queue_steps(0, backend.queue());
    cuda::JobQueues lanes(count);
    for (std::size_t index = 0; index < count; ++index)
        queue_steps(index, lanes.queue_of(index, backend.queue()));
    lanes.launch(backend);
}

/// Calls `visit` with a zero of the size of the field's numbers.
template <class Visit>
void with_word_of(const Field& field, Visit visit) {
    field.scalar.bytes == 1 ? visit(u8{}) : field.scalar.bytes == 2 ? visit(u16{}) : visit(u32{});
}

template <class Word>
Word word_of(const Field& field, float value) {
    Word word{};
    std::memcpy(&word, field.element_of(value).data(), sizeof word);
    return word;
}

inline bool is_values(const Field& field) { return field.name == field_of(FieldId::values).name; }

template <class Word>
FieldView<Word> view_of(const Field& field, const GridHeader& header, const Chunk& chunk) {
    const bool is_main = field.flag == nullptr;
    const bool are_runs_set =
        !is_level_set(header.kind()) && (is_main || header.channels.*field.flag);
    const float in_runs = are_runs_set ? field.full : is_values(field) ? -header.background : 0;
    return {is_main && !is_values(field) ? nullptr : chunk.field<Word>(field.id),
            static_cast<u32>(field.components), word_of<Word>(field, is_main ? 1 : 0),
            word_of<Word>(field, in_runs),
            are_runs_set && field.id == FieldId::label ? chunk.run_labels.data() : nullptr};
}

}  // namespace voxelize
