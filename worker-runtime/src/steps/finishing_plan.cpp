#include "steps/finishing_plan.h"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "core/error.h"
#include "core/names.h"
#include "steps/column_choice.h"
#include "steps/index_names.h"

namespace hepherd {
namespace {

class FinishingPlanner {
 public:
  FinishingPlanner(const Stream& stream, std::vector<Finishing::Collection> collections,
                   std::vector<ColumnId>& chosen, Scope& scope, std::vector<std::string>& warnings)
      : stream_(stream),
        chosen_(chosen),
        kept_(chosen.begin(), chosen.end()),
        scope_(scope),
        warnings_(warnings) {
    plan_.collections = std::move(collections);
  }

  Finishing plan() && {
    for (std::size_t i = 0; i < stream_.thin.size(); ++i) {
      thin(i);
      reindex(i);
    }
    for (std::size_t i = 0; i < stream_.thin.size(); ++i) refuse_stale_indexes(i);
    cut_precision();
    for (auto& [id, change] : changes_) {
      Column column = scope_.replacement_of(id);
      column.has_new_values = scope_[id].has_new_values || change.mantissa_bits;
      if (change.thinned_by && column.counter) column.counter = replaced_.at(*column.counter);
      replaced_[id] = change.to = scope_.add(std::move(column));
      plan_.changes.push_back(change);
    }
    for (ColumnId& id : chosen_) id = replaced_.contains(id) ? replaced_.at(id) : id;
    if (stream_.record_source) record_source();
    return std::move(plan_);
  }

 private:
  std::string place_of(std::size_t index) const {
    return std::format("streams.{}.thin.{}", stream_.name, stream_.thin[index].collection);
  }

  Finishing::Change& change_of(ColumnId id) { return changes_.try_emplace(id, id).first->second; }

  /// The columns that have an element for each of the collection's, kept or not.
  std::set<ColumnId> arrays_of(std::size_t index) const {
    const Thinning& thinning = stream_.thin[index];
    const std::string& name = thinning.collection;
    auto arrays =
        matching(thinning.columns, place_of(index) + ".columns", scope_.visible(), scope_, nullptr);
    for (const ColumnId id : scope_.visible()) {
      const auto is_it = [&](const std::string& pattern) {
        return is_matched(pattern, id, scope_);
      };
      if (thinning.columns.empty() && (is_it(name + "_*") || is_it(name + ":*") || is_it(name)))
        arrays.insert(id);
    }
    std::erase_if(arrays, [&](ColumnId id) {
      const Column& column = scope_[id];
      if (column.type == Type::unsupported) return column.is_group;
      return column.type == Type::object || (column.is_text ? !column.lengths : !column.is_array());
    });
    if (!arrays.empty()) return arrays;
    std::vector<std::string> known;
    for (const auto& each : scope_.visible_names())
      known.push_back(each.substr(0, each.find_first_of("_.:")));
    throw Refusal(
        "unknown_column", place_of(index),
        thinning.columns.empty()
            ? std::format("no array matches '{}_*'.{} Its arrays can be named in columns.", name,
                          did_you_mean(name, known))
            : "none of its columns is an array.");
  }

  void thin(std::size_t index) {
    std::set<ColumnId> arrays = arrays_of(index);
    std::set<ColumnId> counters;
    for (const ColumnId id : arrays) {
      const auto counter = scope_[id].counter;
      if (counter && scope_[id].is_numeric() && (kept_.contains(id) || kept_.contains(*counter)))
        counters.insert(*counter);
    }
    const auto is_counter = [&](ColumnId id) { return counters.contains(id); };
    std::vector<ColumnId> rigid;
    for (const ColumnId id : chosen_) {
      const Column& column = scope_[id];
      const bool shares_counter =
          (column.counter && is_counter(*column.counter)) ||
          (!column.is_group && std::ranges::any_of(column.parts, is_counter));
      if (!arrays.contains(id) && !shares_counter) continue;
      if (!column.is_numeric() || !column.counter || (column.parent && !column.parts.empty())) {
        rigid.push_back(id);
      }
      change_of(id).thinned_by = index;
    }
    if (!rigid.empty()) {
      const Column& first = scope_[rigid.front()];
      throw Refusal(
          "unsupported_column", place_of(index),
          std::format("'{}' holds {}{}, whose elements cannot be removed. Add {}, or name the "
                      "collection's arrays in columns.",
                      first.name, describe_type(first, scope_.columns()),
                      first.parent && first.is_numeric() ? " that are packed inside an object" : "",
                      drop_line(rigid, scope_)));
    }
    add_loose_counters(stream_.thin[index], counters);
    for (const ColumnId counter : counters) {
      if (replaced_.contains(counter)) {
        throw Refusal(
            "bad_value", place_of(index),
            "an earlier entry of thin has the same arrays. Join their conditions with &&.");
      }
      replaced_[counter] = scope_.add(scope_.replacement_of(counter));
      plan_.collections[index].counts.push_back({counter, replaced_[counter]});
    }
  }

  /// Vectors need no counter, yet files often have one beside them.
  void add_loose_counters(const Thinning& thinning, std::set<ColumnId>& counters) const {
    for (const ColumnId id : chosen_) {
      const auto is_it = [&](const std::string& pattern) {
        return is_matched(pattern, id, scope_);
      };
      if (scope_[id].is_whole_number() && looks_like_count(scope_[id].name, thinning.collection) &&
          !scope_.is_counter(id) && std::ranges::none_of(thinning.waive, is_it)) {
        counters.insert(id);
      }
    }
  }

  void reindex(std::size_t index) {
    const std::string place = place_of(index) + ".reindex";
    for (const ColumnId id :
         matching(stream_.thin[index].reindex, place, scope_.visible(), scope_, &warnings_)) {
      const Column& column = scope_[id];
      if (!kept_.contains(id) || column.is_group) continue;
      const bool is_signed =
          visit_type(column.type, []<class T>(T) { return std::is_signed_v<T>; });
      if (!column.is_numeric() || !is_integer(column.type) || !is_signed || scope_.is_counter(id) ||
          (column.parent && !column.parts.empty())) {
        throw Refusal("bad_value", place,
                      std::format("'{}' is {}, which cannot be given -1 for a removed element. "
                                  "Define a copy of it as int, reindex that, and drop it.",
                                  column.name, describe_type(column, scope_.columns())));
      }
      if (std::exchange(change_of(id).points_into, index)) {
        throw Refusal(
            "bad_value", place,
            std::format("'{}' is already an index into another collection.", column.name));
      }
    }
  }

  void refuse_stale_indexes(std::size_t index) {
    const Thinning& thinning = stream_.thin[index];
    const auto waived =
        matching(thinning.waive, place_of(index) + ".waive", scope_.visible(), scope_, &warnings_);
    std::vector<ColumnId> stale;
    for (const ColumnId id : chosen_) {
      const bool is_mended = changes_.contains(id) && changes_.at(id).points_into;
      if (is_integer(scope_[id].type) && !scope_[id].is_text && !scope_.is_counter(id) &&
          !is_mended && !waived.contains(id) &&
          looks_like_index(scope_[id].name, thinning.collection, scope_)) {
        stale.push_back(id);
      }
    }
    if (stale.empty()) return;
    throw Refusal(
        "stale_index", place_of(index),
        std::format(
            "'{0}'{1} would point at the wrong elements of '{2}' once it is thinned. Add reindex: "
            "{3}. What is no index into it, or is not needed, goes in waive or drop.",
            scope_[stale.front()].name, stale.size() == 1 ? "" : " and others", thinning.collection,
            yaml_names(stale, scope_)));
  }

  /// A column's own name wins, and else the first glob.
  void cut_precision() {
    for (const auto& [pattern, bits] : stream_.precision) {
      bool any = false;
      for (const ColumnId id : chosen_) {
        const Column& column = scope_[id];
        // Of what is copied as bytes, only a vector is the same once it is written anew.
        const bool is_vector = !column.parent && column.is_numeric() && column.counter &&
                               scope_[*column.counter].is_hidden;
        const bool is_packed = (!column.parts.empty() && !is_vector) ||
                               (column.parent && !scope_[*column.parent].parts.empty());
        const bool is_float = column.type == Type::float32 || column.type == Type::float64;
        if (!is_float || is_packed || !is_matched(pattern, id, scope_)) continue;
        auto& known = change_of(id).mantissa_bits;
        if (!known || pattern == column.name) known = bits;
        any = true;
      }
      if (any) continue;
      throw Refusal(
          "unknown_column", std::format("streams.{}.precision", stream_.name),
          std::format("'{}' matches no kept column of floats or arrays of them.{}", pattern,
                      scope_.find(pattern) ? "" : did_you_mean(pattern, scope_.visible_names())));
    }
  }

  void record_source() {
    for (const std::string name : {"source_file", "source_entry"}) {
      if (const auto id = scope_.find_own(name); id && kept_.contains(*id)) {
        throw Refusal(
            "bad_value", std::format("streams.{}.record_source", stream_.name),
            std::format(
                "the stream keeps a column '{}' already. To replace it, add drop: ['source_*'].",
                name));
      }
    }
    const ColumnId length =
        scope_.add({.name = "source_file#length", .type = Type::int32, .is_hidden = true});
    plan_.record = {scope_.add({.name = "source_file",
                                .type = Type::int8,
                                .counter = length,
                                .sets_counter = true,
                                .is_text = true}),
                    scope_.add({.name = "source_entry", .type = Type::int64})};
    chosen_.insert(chosen_.end(), {plan_.record->file, plan_.record->entry});
  }

  const Stream& stream_;
  std::vector<ColumnId>& chosen_;
  const std::set<ColumnId> kept_;
  Scope& scope_;
  std::vector<std::string>& warnings_;
  std::map<ColumnId, Finishing::Change> changes_;
  std::map<ColumnId, ColumnId> replaced_;
  Finishing plan_;
};

}  // namespace

Finishing plan_finishing(const Stream& stream, std::vector<Finishing::Collection> collections,
                         std::vector<ColumnId>& chosen, Scope& scope,
                         std::vector<std::string>& warnings) {
  return FinishingPlanner(stream, std::move(collections), chosen, scope, warnings).plan();
}

}  // namespace hepherd
