#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/activity.h"
#include "core/batch.h"
#include "core/job.h"
#include "core/tally.h"
#include "steps/expression.h"
#include "steps/scope.h"
#include "steps/stream_columns.h"

namespace hepherd {

/// A job's steps and its streams' filters, compiled. Every expression fills a column of the batch;
/// filters and histograms have nameless ones.
class Pipeline {
 public:
  /// Throws a `Refusal` at the first thing that is wrong.
  Pipeline(const Job& job, const Columns& input);

  const Columns& columns() const { return scope_.columns(); }
  const StreamColumns& stream_columns(std::size_t stream) const { return streams_[stream].columns; }
  /// The input's columns that a step reads or a stream writes, with their counters.
  std::vector<ColumnId> used_input() const;
  const std::vector<std::string>& filter_names() const { return filter_names_; }
  /// The place in the job file of each `Activity::step`.
  const std::vector<std::string>& step_places() const { return step_places_; }

  /// Forgets the last batch.
  void clear();
  /// Runs all steps on the next rows of a batch.
  void run(Batch& batch, std::uint32_t begin, std::uint32_t end, Activity& activity);
  const Tally& tally() const { return tally_; }
  const Rows& kept(std::size_t stream) const { return streams_[stream].kept; }

 private:
  struct Computed {
    Expression expression;
    ColumnId column;
  };
  struct Cut {
    Computed passes;
    std::size_t counter;
  };
  struct Fill {
    Histogram histogram;
    std::size_t first_sum;
    Computed value;
    std::optional<Computed> weight;
    std::int32_t step;
  };
  struct Outlet {
    std::optional<Computed> filter;
    StreamColumns columns;
    Rows kept;
  };

  void add(const FilterStep& filter, const Step& step, const std::string& place);
  void add(const DefineStep& define, const Step& step, const std::string& place);
  void add(const HistogramStep& filling, const Step& step, const std::string& place);
  Expression compile_expression(const std::string& text, const std::string& place,
                                const std::string& step_name, std::optional<Type> wanted,
                                std::vector<std::string> siblings = {});
  Computed add_column(Expression expression, const std::string& name);
  Computed add_condition(const std::string& text, const std::string& place,
                         const std::string& step_name);
  Computed add_numbers(const std::string& text, const std::string& place,
                       const std::string& step_name);
  Computed add_replacement(Expression expression, ColumnId original, const std::string& place);
  void fill(Fill& filling, Batch& batch, Activity& activity);

  std::uint64_t seed_;
  Scope scope_;
  std::vector<std::variant<Computed, Cut, Fill>> actions_;
  std::vector<Outlet> streams_;
  std::vector<std::string> filter_names_;
  std::vector<std::string> step_places_;
  std::vector<ColumnId> arguments_;
  /// The place of the step that draws random numbers under each name.
  std::map<std::string, std::string> drawing_;
  Tally tally_;
  Rows rows_;
};

}  // namespace hepherd
