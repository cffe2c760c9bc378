// Makes a grid by a rule that reads one or two others. Every filter ends in this.
#pragma once

#include "filters/derive_steps.hpp"
#include "filters/footprint.hpp"
#include "runtime/persistent_threads.hpp"

namespace voxelize {

struct Derivation {
    GridHeader header;      ///< The result's, but for its counts.
    Buffer<BrickKey> keys;  ///< Beyond these, the rule gives one value between two of them.
    const ReadableGrid& first;
    const ReadableGrid* second = nullptr;
    bool has_second_channels = false;
    std::span<const u16> renumbered{};  ///< The second's labels, by label, if it gives any.
    bool is_in_place = true;            ///< Whether the first has the result's lattice.
    Boxes* doubts = nullptr;            ///< Gets those of the doubtful samples.
};

/// The header, for a grid of another kind. `band` is in voxels.
GridHeader header_as(GridHeader header, GridKind kind, double band = 0);

class DraftMemory {
public:
    DraftMemory(Backend& backend, Derivation how);

    [[nodiscard]] Draft view() const;
    [[nodiscard]] GridView first() const { return how_.first.view(); }
    [[nodiscard]] GridView second() const {
        return how_.second != nullptr ? how_.second->view() : GridView{};
    }

    /// Once every voxel has been evaluated.
    [[nodiscard]] WholeGrid packed();

private:
    void gather_labels(WholeGrid& result) const;

    Backend& backend_;
    Derivation how_;
    Chunk chunk_;
    Buffer<float> values_;
    Buffer<u64> doubtful_, donors_;
};

/// A rule that reads many voxels for each has `static constexpr bool is_slow`. The .cu file lists
/// it with `VX_SLOW_RULE`, and any other with `VX_RULE`.
template <class Rule>
WholeGrid derive(Backend& backend, Derivation how, const Rule& rule) {
    DraftMemory memory(backend, std::move(how));
    const Evaluate<Rule> step{rule, memory.first(), memory.second(), memory.view()};
    const u64 count = step.draft.bricks.count * (brick_columns + 1);
    if constexpr (requires { Rule::is_slow; }) {
        run_persistent(backend, count, step);
    } else {
        run_step(backend, count, step);
    }
    return memory.packed();
}

/// Gives the header the counts of a chunk that has its `offsets` if it has labels.
void count_contents(Backend& backend, WholeGrid& grid);

}  // namespace voxelize

#define VX_RULE(Rule) VX_KERNEL(Evaluate<Rule>)
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a type
#define VX_SLOW_RULE(Rule) VX_PUBLISHING_KERNEL(PersistentThreads<Evaluate<Rule>>)
