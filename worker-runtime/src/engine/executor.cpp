#include "engine/executor.h"

#include <algorithm>

#include "core/clock.h"
#include "engine/stream_plan.h"
#include "steps/interpreter.h"
#include "steps/mentions.h"

namespace hepherd {
namespace {

// A worker gives the rest of a range back once its steps have taken this long or made this much.
constexpr double longest_range_seconds = 0.25;
constexpr std::size_t most_grown_bytes = std::size_t{8} << 20;
// Steps run over a few rows at first, and over more while that stays quick.
constexpr std::uint32_t most_rows_at_once = 2048;
constexpr double quick_seconds = 0.01;

}  // namespace

Executor::Executor(const Setting& setting)
    : setting_(setting),
      source_(setting.formats.open_source(setting.job, mentioned_names(setting.job))),
      pipeline_(setting.job, *source_),
      batch_(*source_, pipeline_.columns()),
      uses_(pipeline_.columns().size()),
      always_read_(uses_.size()) {
  const Job& job = setting.job;
  const auto used = pipeline_.used_input();
  // Else whether damage is seen, and so what is skipped, would depend on how ranges fall.
  for (const ColumnId id : used) always_read_[id] = job.execution.skip_bad_files;
  plan_.input = source_->require(used);
  plan_.warnings = pipeline_.warnings();
  plan_.has_lumis = pipeline_.has_lumis();
  plan_.filter_names = pipeline_.filter_names();
  plan_.step_places = pipeline_.step_places();
  plan_.histogram_sums = pipeline_.tally().sums.size();

  for (std::size_t stream = 0; stream < job.streams.size(); ++stream) {
    const auto& [columns, sources, warnings] = pipeline_.stream_columns(stream);
    const PieceLayout layout(PieceLayout::fields_of(columns));
    outlets_.push_back({layout, PieceWriter(layout, sources),
                        setting.formats.make_sink(job.streams[stream], columns, plan_.input)});
    for (std::size_t field = 0; field < sources.size(); ++field) {
      uses_[sources[field]].push_back({stream, field});
    }
    plan_.streams.push_back(plan_stream(job, stream, layout, *outlets_.back().sink, plan_));
    plan_.warnings.insert(plan_.warnings.end(), warnings.begin(), warnings.end());
  }
  release_compiler_pages();
}

Message Executor::execute(const Message& task, const Allocator& allocate, Activity& activity) {
  activity.step = Activity::no_step;
  try {
    if (const auto* processing = std::get_if<message::ProcessRange>(&task)) {
      return process(processing->range, allocate, activity);
    }
    if (const auto* sealing = std::get_if<message::SealColumns>(&task)) {
      seal(*sealing, allocate);
      return message::Sealed{};
    }
    if (const auto* appending = std::get_if<message::AppendCluster>(&task)) {
      return message::Appended{append(*appending)};
    }
    if (const auto* finishing = std::get_if<message::FinishStream>(&task)) {
      return message::Finished{finish(*finishing)};
    }
    return message::Finished{{write_histograms(std::get<message::WriteHistograms>(task))}};
  } catch (const UnreadableEntries& damage) {
    return message::Unreadable{damage.entries, damage.what()};
  } catch (const Error& error) {
    return as_message(error);
  }
}

message::RangeDone Executor::process(Range range, const Allocator& allocate, Activity& activity) {
  const double start = now();
  batch_.reset(range);
  pipeline_.clear();
  run_steps(activity);
  message::RangeDone done;
  done.end = batch_.range().end;
  done.step_seconds = now() - start - batch_.read_seconds();

  std::vector<std::uint64_t> sizes{pipeline_.tally().stored_bytes()};
  for (std::size_t stream = 0; stream < outlets_.size(); ++stream) {
    sizes.push_back(outlets_[stream].writer.select(batch_, pipeline_.kept(stream)));
    done.kept.push_back(static_cast<std::uint32_t>(pipeline_.kept(stream).size()));
  }
  const std::vector<Extent> extents = allocate(std::move(sizes));
  pipeline_.tally().store_to(setting_.arena.view(extents[0]).data());
  for (std::size_t stream = 0; stream < outlets_.size(); ++stream) {
    if (done.kept[stream] == 0) continue;
    outlets_[stream].writer.begin(setting_.arena.view(extents[stream + 1]).data());
  }
  copy_columns(done.kept);
  done.lumis = pipeline_.lumis(batch_);
  done.io_seconds = now() - start - done.step_seconds;
  return done;
}

void Executor::copy_columns(const std::vector<std::uint32_t>& kept) {
  for (ColumnId column = 0; column < uses_.size(); ++column) {
    const std::byte* stored = always_read_[column] ? batch_.stored(column) : nullptr;
    for (const auto& [stream, field] : uses_[column]) {
      if (kept[stream] == 0) continue;
      if (stored == nullptr) stored = batch_.stored(column);
      outlets_[stream].writer.copy(field, stored);
    }
  }
}

void Executor::run_steps(Activity& activity) {
  const auto rows = static_cast<std::uint32_t>(batch_.range().size());
  const double start = now();
  double spent = 0;
  std::uint32_t done = 0;
  for (std::uint32_t at_once = 1; done < rows;) {
    const std::uint32_t end = std::min(rows, done + at_once);
    pipeline_.run(batch_, done, end, activity);
    done = end;
    const double before = std::exchange(spent, now() - start - batch_.read_seconds());
    if (spent - before < quick_seconds) at_once = std::min(2 * at_once, most_rows_at_once);
    if (spent > std::max(longest_range_seconds, 4 * batch_.read_seconds())) break;
    if (batch_.grown_bytes() > most_grown_bytes) break;
  }
  batch_.truncate(done);
}

void Executor::seal(const message::SealColumns& task, const Allocator& allocate) {
  std::vector<PieceSlice> slices;
  slices.reserve(task.slices.size());
  for (const auto& [piece, entries, begin, end] : task.slices) {
    slices.push_back({setting_.arena.view(piece).data(), entries, begin, end});
  }
  Outlet& outlet = outlets_[task.stream];
  ClusterReader cluster(outlet.layout, std::move(slices), task.first);
  outlet.sink->seal(cluster, task.first, task.last, block_);
  std::ranges::copy(block_.bytes(), setting_.arena.view(allocate({block_.size()})[0]).begin());
}

Part Executor::append(const message::AppendCluster& task) {
  std::vector<std::span<std::byte>> blocks;
  blocks.reserve(task.blocks.size());
  for (const Extent block : task.blocks) blocks.push_back(setting_.arena.view(block));
  const auto& name = setting_.job.streams[task.stream].name;
  return outlets_[task.stream].sink->append(setting_.paths.part(name, task.number, 0), task.part,
                                            blocks);
}

std::vector<OutputFile> Executor::finish(const message::FinishStream& task) {
  const auto& name = setting_.job.streams[task.stream].name;
  std::vector<OutputFile> files;
  files.reserve(task.parts.size());
  for (const Part& part : task.parts) {
    const PartPaths paths = setting_.paths.part(name, files.size(), task.parts.size());
    files.push_back(
        outlets_[task.stream].sink->finish(paths, part, files.empty(), task.provenance));
  }
  return files;
}

OutputFile Executor::write_histograms(const message::WriteHistograms& task) {
  const auto* first = reinterpret_cast<const double*>(setting_.arena.view(task.sums).data());
  return setting_.formats.write_histograms(setting_.paths.histograms(), setting_.job.histograms(),
                                           {first, plan_.histogram_sums}, task.provenance);
}

}  // namespace hepherd
