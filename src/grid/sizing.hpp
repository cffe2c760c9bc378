// Advice is written for a grid that `resolution` or `bounds` gives. This fits it to other runs.
#pragma once

#include <voxelize/error.hpp>
#include <voxelize/options.hpp>

namespace voxelize {

/// The option that sets a run's voxel size.
enum class Sizing : std::uint8_t { resolution, voxel_size, like, input_grid };

Sizing sizing_of(const Options& options);

inline bool has_fixed_bounds(const Options& options) {
    return options.bounds || sizing_of(options) == Sizing::like;
}

/// The message, with the options that such a run can take.
std::string advice_for(Sizing sizing, std::string message);

/// Returns `work()`, and fits the advice of what it throws.
template <class Work>
auto with_advice_for(Sizing sizing, Work work) {
    try {
        return work();
    } catch (const LimitError& error) {
        throw LimitError(advice_for(sizing, error.what()));
    } catch (const InputError& error) {
        throw InputError(advice_for(sizing, error.what()));
    } catch (const OutputError& error) {
        throw OutputError(advice_for(sizing, error.what()));
    }
}

}  // namespace voxelize
