#include "load/image.hpp"

#include <fmt/format.h>

#include <utility>

#include "load/segments.hpp"
#include "platform/host_memory.hpp"
#include "read/bytes.hpp"

namespace voxelize::loading {
namespace {

/// Eight slices of an array across its slowest axis.
class Slab {
public:
    explicit Slab(const StoredArray& array)
        : array_(array), stream_(array.open()), bytes_(most_voxels(array) * array.voxel_bytes()) {
        std::size_t stride = 1;
        for (const std::size_t axis : array.order)
            strides_[axis] =
                std::exchange(stride, stride * static_cast<std::size_t>(array.dims[axis]));
    }

    static std::uint64_t most_voxels(const StoredArray& array) {
        Box box{{}, array.dims};
        box.end[array.order[2]] = std::min(box.end[array.order[2]], 8);
        return box.volume();
    }

    /// Reads the next one, and tells whether there was one.
    bool advance() {
        const std::size_t slow = array_.order[2];
        const i32 first = box_.end[slow];
        box_ = {{}, array_.dims};
        box_.begin[slow] = first;
        box_.end[slow] = std::min(first + 8, array_.dims[slow]);
        stream_({bytes_.data(), box_.volume() * array_.voxel_bytes()});
        return box_.volume() != 0;
    }

    [[nodiscard]] const Box& box() const { return box_; }
    [[nodiscard]] double done() const {
        return 1.0 * box_.end[array_.order[2]] / array_.dims[array_.order[2]];
    }

    [[nodiscard]] std::size_t index_of(Point voxel) const {
        const Vector<u64> at = (voxel - to_point(box_.begin)).as<u64>();
        return at.x * strides_[0] + at.y * strides_[1] + at.z * strides_[2];
    }

    [[nodiscard]] const char* element(std::size_t index) const {
        return bytes_.view().data() + index * array_.voxel_bytes();
    }

private:
    const StoredArray& array_;
    ByteStream stream_;
    reading::Bytes bytes_;
    std::array<std::size_t, 3> strides_{};
    Box box_{};
};

/// Calls `visit(first, numbers)` on any thread, with the numbers of some of the slab's voxels.
void decode_slab(reading::Source& source, const StoredArray& array, const Slab& slab, double until,
                 const std::function<void(std::size_t, std::span<const float>)>& visit) {
    const std::size_t step = std::max<std::size_t>(1, (1 << 16) / array.components);
    const std::size_t voxels = slab.box().volume();
    source.for_each((voxels + step - 1) / step, until, [&](std::size_t piece) {
        const std::size_t first = piece * step;
        std::vector<float> numbers(std::min(step, voxels - first) * array.components);
        array.decode(slab.element(first), numbers);
        visit(first, numbers);
    });
}

ValueRange measure(reading::Source& source, const StoredArray& array, SegmentLayers* layers) {
    ValueRange range{};
    std::mutex mutex;
    for (Slab slab(array); slab.advance();) {
        decode_slab(source, array, slab, 0.3 * slab.done(),
                    [&](std::size_t, std::span<const float> numbers) {
                        ValueRange own{};
                        // Most of an image repeats its neighbour.
                        for (float last = 0; const float number : numbers) {
                            if (number != std::exchange(last, number)) own.add(number);
                        }
                        const std::scoped_lock lock(mutex);
                        range.merge(own);
                        if (layers != nullptr) layers->count(numbers);
                    });
    }
    return range;
}

class SlabPainter {
public:
    SlabPainter(Canvas& canvas, const StoredArray& array, std::span<const ChannelArray> channels)
        : main(array), values(Slab::most_voxels(array)), canvas_(canvas) {
        for (const ChannelArray& channel : channels) {
            if (canvas.header().channels.*channel.field.flag)
                channels_.emplace_back(&channel.field, channel.array);
        }
    }

    bool advance() {
        for (auto& [field, slab] : channels_) slab.advance();
        return main.advance();
    }

    /// A binvox cube may be larger than its grid.
    [[nodiscard]] Range voxels() const {
        return {to_point(main.box().begin),
                lower(to_point(main.box().end), to_point(canvas_.header().placement.dims)) - 1};
    }

    void paint_brick(Canvas::Brush& brush, Point brick) const {
        const Range own = voxels_of(brick) & voxels();
        const float first = values[main.index_of(own.low)];
        bool is_uniform = true;
        for_each_point(own,
                       [&](Point voxel) { is_uniform &= values[main.index_of(voxel)] == first; });
        const Classifier& classifier = canvas_.classifier();
        std::optional<u16> label = 0;
        if (is_uniform && classifier.is_set(first)) label = label_if_plain(own);
        if (is_uniform && label) return brush.fill(to_box(own), first, true, *label);
        for_each_point(own, [&](Point voxel) {
            const std::size_t index = main.index_of(voxel);
            const bool is_set = classifier.is_set(values[index]);
            if (is_set || classifier.is_inside(values[index]))
                brush.paint(to_index3(voxel), values[index]);
            if (!is_set) return;
            for (const auto& [field, slab] : channels_)
                brush.store(to_index3(voxel), *field, slab.element(index));
        });
    }

    Slab main;
    std::vector<float> values;

private:
    /// Nothing unless the channels are those of a full box.
    [[nodiscard]] std::optional<u16> label_if_plain(const Range& own) const {
        u16 label = 0;
        bool is_plain = true;
        for (const auto& channel : channels_) {
            const Field& field = *channel.first;
            const Slab& slab = channel.second;
            if (field.id == FieldId::label)
                label = reading::load<u16>(slab.element(slab.index_of(own.low)));
            const Element plain = field.in_full_box(label);
            for_each_point(own, [&](Point voxel) {
                is_plain = is_plain && std::memcmp(slab.element(slab.index_of(voxel)), plain.data(),
                                                   field.bytes()) == 0;
            });
        }
        return is_plain ? std::optional(label) : std::nullopt;
    }

    Canvas& canvas_;
    std::vector<std::pair<const Field*, Slab>> channels_;
};

void check_slabs_fit(const StoredArray& array, std::span<const ChannelArray> channels) {
    std::uint64_t each = array.voxel_bytes() + sizeof(float);
    for (const ChannelArray& channel : channels) each += channel.field.bytes();
    const std::uint64_t bytes = Slab::most_voxels(array) * each;
    if (bytes < (1 << 25) || bytes <= free_host_memory()) return;
    throw LimitError(fmt::format("eight of its slices need {} of memory, and {} is free",
                                 format_bytes(bytes), format_bytes(free_host_memory())));
}

}  // namespace

Grid read_image(const Request& request, Image image, std::span<const ChannelArray> channels) {
    const StoredArray& array = image.array;
    if (array.components != 1 && image.segments.empty()) {
        throw InputError(fmt::format(
            "it has {} numbers for each voxel, and a grid needs one; save one of them alone",
            array.components));
    }
    check_slabs_fit(array, channels);
    Description& description = image.description;
    description.header.channels = {};
    for (const ChannelArray& channel : channels)
        description.header.channels.*channel.field.flag = true;
    std::optional<SegmentLayers> layers;
    if (!image.segments.empty()) layers.emplace(image.segments, array.components, description);
    if (array.components == 1) layers.reset();

    reading::Source& source = request.source;
    const ValueRange range = request.threshold && !layers
                                 ? ValueRange{}
                                 : measure(source, array, layers ? &*layers : nullptr);
    if (layers && layers->overlap()) {
        source.warn("segments_overlap",
                    "some segments overlap, and a voxel has one label, so the smaller keeps it");
    }
    Canvas canvas(request, std::move(description), range);
    for (SlabPainter painter(canvas, array, channels); painter.advance();) {
        const double until = 0.3 + 0.6 * painter.main.done();
        decode_slab(source, array, painter.main, 0.3,
                    [&](std::size_t first, std::span<const float> numbers) {
                        if (layers) return layers->flatten(numbers, &painter.values[first]);
                        std::ranges::copy(numbers, &painter.values[first]);
                    });
        if (painter.voxels().empty()) continue;
        const Range bricks{painter.voxels().low >> 3, painter.voxels().high >> 3};
        source.for_each(static_cast<std::size_t>(bricks.size().y), until, [&](std::size_t y) {
            Range row = bricks;
            row.high.y = row.low.y += static_cast<i32>(y);
            Canvas::Brush brush(canvas);
            for_each_point(row, [&](Point brick) { painter.paint_brick(brush, brick); });
        });
    }
    return canvas.finish();
}

}  // namespace voxelize::loading
