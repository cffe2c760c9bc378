#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <utility>
#include <voxelize/batch.hpp>
#include <voxelize/error.hpp>

#include "cli/messages.hpp"
#include "cli/progress_bar.hpp"
#include "cli/respell.hpp"
#include "cli/settings.hpp"
#include "platform/console.hpp"
#include "platform/process.hpp"

namespace voxelize::cli {
namespace {

constexpr int all_done = 0;
constexpr int something_failed = 1;
constexpr int wrong_command_line = 2;

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

class Program {
public:
    [[noreturn]] void run(std::span<const std::string> arguments) {
        int status = something_failed;
        try {
            status = carry_out(arguments);
        } catch (const Cancelled&) {
            status = something_failed;
        } catch (const OptionError& error) {
            console_.err(error_line(with_flags(error.what(), arguments)));
            status = wrong_command_line;
        } catch (const std::bad_alloc&) {
            console_.err("voxelize: error: out of memory; give it more, or fewer files\n");
        } catch (const std::exception& error) {
            console_.err(error_line(with_flags(error.what(), arguments)));
        }
        end(status);
    }

private:
    [[noreturn]] void end(int status) {
        console_.set_status({});
        leave(status == all_done && console_.lost_output() ? something_failed : status);
    }

    int carry_out(std::span<const std::string> arguments) {
        settings_ = parse_arguments(arguments);
        if (settings_.action != Action::run) {
            console_.out(settings_.action == Action::help ? help_text() : version_lines());
            return all_done;
        }
        // CUDA starts while the inputs are found and read. If no thread is to be had, it is later.
        starting_ = std::async(std::launch::async | std::launch::deferred,
                               [this] { voxelizer_.emplace(settings_.device); });

        const BatchWatcher watcher = [this](const BatchProgress& now) { return watch(now); };
        std::vector<Job> jobs =
            plan_jobs(settings_.inputs, settings_.batch, watcher, &tally_.unreadable);
        if (stop_signal() != 0) return something_failed;
        is_batch_ = jobs.size() != 1;

        // Those that take no time go first, and stay out of the rate and the time left.
        std::erase_if(jobs, [this](const Job& job) {
            const bool settled = job.skip || !job.error.empty();
            if (settled) print(initial_report(job, settings_.batch));
            return settled;
        });
        if (stop_signal() != 0) return something_failed;
        phase_start_ = Clock::now();
        run_jobs(
            jobs, settings_.batch, [this]() -> Voxelizer& { return started_voxelizer(); },
            [this](const Report& report) { print(report); }, watcher);
        if (stop_signal() != 0) return something_failed;

        console_.set_status({});
        if ((is_batch_ || tally_.unreadable > 0) && !settings_.quiet) {
            const std::string line = closing_line(tally_, seconds_since(start_));
            settings_.json ? console_.err(line) : console_.out(line);
        }
        return tally_.failed > 0 ? something_failed : all_done;
    }

    Voxelizer& started_voxelizer() {
        try {
            starting_.get();
            return *voxelizer_;
        } catch (const std::exception& error) {
            device_error_ = error.what();
            has_no_device_ = true;
            throw;
        }
    }

    bool watch(const BatchProgress& now) {
        if (stop_signal() != 0) {
            // Only a write has anything to clear away, so nothing else is waited for.
            if (cancelled_ && now.stage != Stage::writing) end(something_failed);
            cancelled_ = true;
            return false;
        }
        if (now.stage == Stage::searching) phase_start_ = Clock::now();
        if (!settings_.quiet && seconds_since(start_) >= 1) {
            if (const std::size_t width = Console::status_width(); width > 0) {
                console_.set_status(progress_line(now, seconds_since(phase_start_), width));
            }
        }
        return true;
    }

    void print(const Report& as_given) {
        const Report report = with_flags(as_given);
        tally_.add(report.status);
        // Without its device every file fails alike, and once is enough to say why.
        const bool for_want_of_device = has_no_device_ && as_given.error.ends_with(device_error_);
        if (!for_want_of_device || !std::exchange(told_of_device_, true)) {
            console_.err(problem_lines(report));
        }
        if (settings_.json) {
            console_.out(to_json(report) + '\n');
        } else if (!settings_.quiet) {
            console_.out(is_batch_ ? batch_line(report)
                                   : summary_lines(report, seconds_since(start_)));
        }
    }

    const Clock::time_point start_ = Clock::now();
    Clock::time_point phase_start_ = start_;
    Settings settings_;
    Console console_;
    Tally tally_;
    bool is_batch_ = false;
    bool cancelled_ = false;
    std::optional<Voxelizer> voxelizer_;
    std::future<void> starting_;
    std::string device_error_;  ///< Set once, by a worker, before `has_no_device_`.
    std::atomic<bool> has_no_device_ = false;
    bool told_of_device_ = false;
};

}  // namespace
}  // namespace voxelize::cli

int main(int count, char** words) {
    voxelize::prepare_process();
    voxelize::cli::Program().run(
        std::vector<std::string>(words + std::min(count, 1), words + count));
}
