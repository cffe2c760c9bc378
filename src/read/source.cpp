#include "read/source.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <voxelize/error.hpp>

#include "grid/fields.hpp"
#include "platform/host_memory.hpp"
#include "read/encoding.hpp"

namespace voxelize::reading {
namespace {

std::string without_controls(std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
    return text;
}

}  // namespace

Source::Source(std::filesystem::path file, const ReadOptions& options)
    : file_(std::move(file)),
      options_(options),
      appearance_channels_(appearance_for(options.channels)) {}

std::string Source::message(std::string_view cause) const {
    return without_controls(fmt::format("{}: {}", file_.string(), cause));
}

void Source::fail(std::string_view cause) const { throw InputError(message(cause)); }

void Source::fail_at_line(const char* where, std::string_view cause) const {
    fail(fmt::format("line {}: {}", line_of(where), cause));
}

void Source::fail_at_byte(const char* where, std::string_view cause) const {
    fail(fmt::format("byte {}: {}", where - contents.data(), cause));
}

void Source::refuse(std::string_view cause) const { throw LimitError(message(cause)); }

std::uint64_t Source::line_of(const char* where) const {
    const auto offset = static_cast<std::size_t>(where - contents.data());
    std::uint64_t line = 1;
    for (std::size_t i = 0; i < offset; ++i) {
        const bool lone_return = contents[i] == '\r' && contents.substr(i + 1, 1) != "\n";
        if (contents[i] == '\n' || lone_return) ++line;
    }
    return line;
}

void Source::warn(std::string_view code, std::string message) {
    constexpr std::ptrdiff_t most_of_a_kind = 10;
    Warning warning{std::string(code), without_controls(std::move(message))};
    if (std::ranges::count(warnings_, code, &Warning::code) < most_of_a_kind &&
        std::ranges::find(warnings_, warning) == warnings_.end()) {
        warnings_.push_back(std::move(warning));
    }
}

void Source::warn_of_points_and_lines() {
    warn("points_and_lines",
         "points and lines are ignored; give them a thickness as faces to keep them");
}

void Source::require_memory(std::uint64_t bytes, std::string_view what) {
    // Asking the system takes longer than reading a small mesh.
    constexpr std::uint64_t worth_asking = 32 << 20;
    unchecked_bytes_ += std::min(bytes, worth_asking);
    if (unchecked_bytes_ < worth_asking) return;
    unchecked_bytes_ = 0;
    const std::uint64_t available = free_host_memory();
    if (bytes > available) {
        refuse(fmt::format("{} needs {} of memory, and {} is free; simplify or split the model",
                           what, format_bytes(bytes), format_bytes(available)));
    }
}

void Source::require_mesh(std::uint64_t vertices, std::uint64_t triangles,
                          std::uint64_t more_bytes) {
    if (std::max(vertices, triangles) > max_mesh_elements) {
        refuse(fmt::format("the mesh has more than the limit of 2,147,483,647 {}; split the model",
                           triangles > max_mesh_elements ? "triangles" : "vertices"));
    }
    const std::uint64_t per_triangle =
        12 + (wants_appearance() ? 64 : 0) + (options_.label_by ? 4 : 0);
    require_memory(24 * vertices + per_triangle * triangles + more_bytes,
                   fmt::format("a mesh of {} triangles", triangles));
}

void Source::for_each(std::size_t count, double until,
                      const std::function<void(std::size_t)>& task) {
    const double from = share_;
    std::atomic<std::size_t> finished = 0;
    const auto run = [&](std::size_t i) {
        task(i);
        const double part = static_cast<double>(++finished) / static_cast<double>(count);
        if (std::this_thread::get_id() == caller_) report(from + (until - from) * part);
    };
    if (count <= 1 || options_.threads == 1) {
        for (std::size_t i = 0; i < count; ++i) run(i);
        return;
    }

    // Tasks before a failed one still run, so the error does not depend on the scheduling.
    std::atomic<std::size_t> first_failed = count;
    std::atomic<bool> cancelled = false;
    std::exception_ptr failure;
    std::mutex guard;
    const auto run_and_catch = [&](std::size_t i) {
        if (i > first_failed || cancelled) return;
        try {
            run(i);
        } catch (const Cancelled&) {
            cancelled = true;
        } catch (...) {
            const std::scoped_lock lock(guard);
            if (i > first_failed) return;
            first_failed = i;
            failure = std::current_exception();
        }
    };
    // Isolation keeps a caller that is itself a task from taking up other work while it waits.
    tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, run_and_catch); });
    if (cancelled) throw Cancelled();
    if (failure) std::rethrow_exception(failure);
}

void Source::for_ranges(std::size_t count, double until,
                        const std::function<void(std::size_t, std::size_t)>& task) {
    constexpr std::size_t step = 1 << 16;
    for_each((count + step - 1) / step, until,
             [&](std::size_t i) { task(i * step, std::min(count, (i + 1) * step)); });
}

void Source::report(double share) {
    share_ = std::max(share_, share);
    meter_.report(share);
}

void Source::report_at(const char* where) {
    const double part =
        static_cast<double>(where - contents.data()) / static_cast<double>(contents.size());
    const double share = done::loading + (done::parsing - done::loading) * part;
    if (share > share_ + 0.002) report(share);
}

std::string quote(std::string_view text) {
    constexpr std::size_t longest = 100;
    return fmt::format("'{}{}'", without_controls(as_utf8(text.substr(0, longest))),
                       text.size() > longest ? "..." : "");
}

}  // namespace voxelize::reading
