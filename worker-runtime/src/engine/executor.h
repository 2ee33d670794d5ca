#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/activity.h"
#include "core/batch.h"
#include "engine/formats.h"
#include "engine/messages.h"
#include "engine/output_paths.h"
#include "process/arena.h"
#include "steps/pipeline.h"

namespace hepherd {

/// What every process of a job starts from.
struct Setting {
  Job job;
  const Formats& formats;
  OutputPaths paths;
  mutable Arena arena{};
};

/// Does the tasks of workers and writers. Making one is the job's initialisation: it happens once,
/// in the template, and every fork shares the result.
class Executor {
 public:
  using Allocator = std::function<std::vector<Extent>(std::vector<std::uint64_t> sizes)>;

  explicit Executor(const Setting& setting);

  const Plan& plan() const { return plan_; }
  /// Returns the task's reply. An exception from a user's code passes through, and `activity` then
  /// says where it came from.
  Message execute(const Message& task, const Allocator& allocate, Activity& activity);

 private:
  struct Outlet {
    PieceLayout layout;
    PieceWriter writer;
    std::unique_ptr<Sink> sink;
  };
  /// A field of a stream that a column is copied to.
  struct Use {
    std::size_t stream;
    std::size_t field;
  };

  message::RangeDone process(Range range, const Allocator& allocate, Activity& activity);
  void run_steps(Activity& activity);
  void copy_columns(const std::vector<std::uint32_t>& kept);
  void seal(const message::SealColumns& task, const Allocator& allocate);
  Part append(const message::AppendCluster& task);
  std::vector<OutputFile> finish(const message::FinishStream& task);
  OutputFile write_histograms(const message::WriteHistograms& task);

  const Setting& setting_;
  std::unique_ptr<Source> source_;
  Pipeline pipeline_;
  Batch batch_;
  std::vector<Outlet> outlets_;
  /// By column, so that each is read once however many streams keep it.
  std::vector<std::vector<Use>> uses_;
  /// The columns that are read even where no event needs them.
  std::vector<bool> always_read_;
  Plan plan_;
  Buffer block_;
};

}  // namespace hepherd
