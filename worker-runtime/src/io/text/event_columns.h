#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "core/buffer.h"
#include "core/bytes.h"
#include "core/column.h"
#include "io/text/event_file.h"

namespace hepherd::text {

/// Where a parser puts a column's values. Each named weight has one more, from `named_weights` on.
// clang-format off
enum class Slot : std::uint8_t {
  weight, event_number, process_id, scale, alpha_qed, alpha_s, interactions, starts_group,
  cross_section, cross_section_error,
  pdf_id1, pdf_id2, pdf_x1, pdf_x2, pdf_scale, pdf_xf1, pdf_xf2, pdf_set1, pdf_set2,
  particles, pdg_id, status, px, py, pz, e, mass, mother1, mother2, daughter1, daughter2,
  color1, color2, lifetime, spin, vx, vy, vz, vt, vertex, end_vertex,
  vertices, vertex_status,
  weight_count, weights, attribute_bytes, attributes, comment_bytes, comments,
  named_weights
};
// clang-format on

/// A file's columns, and the slot of each.
struct Layout {
  Columns columns;
  std::vector<std::size_t> slots;
  /// The column of each of the head's weights.
  std::vector<std::string> weight_columns;
};

Layout layout_of(const Head& head);

/// The values of a run of one file's events. Each must be put with its column's type.
class EventColumns {
 public:
  /// For a file with so many named weights, and of which only these slots are read.
  void reset(std::size_t named_weights, const std::vector<std::size_t>& used);
  void clear();
  /// A parser need not fill the others.
  bool is_used(Slot slot) const { return used_[static_cast<std::size_t>(slot)]; }
  Bytes bytes(std::size_t slot) const { return values_[slot].bytes(); }

  template <class T>
  T* extend(Slot slot, std::size_t count) {
    return reinterpret_cast<T*>(values_[static_cast<std::size_t>(slot)].extend(count * sizeof(T)));
  }
  template <class T>
  void put(Slot slot, T value) {
    *extend<T>(slot, 1) = value;
  }
  void put_named_weight(std::size_t index, double value) {
    store(values_[static_cast<std::size_t>(Slot::named_weights) + index].extend(sizeof value),
          value);
  }
  void put_text(Slot counter, Slot slot, std::string_view text);

 private:
  std::vector<Buffer> values_;
  std::vector<bool> used_;
};

/// One thread's parser for the events of one file.
class EventParser {
 public:
  virtual ~EventParser() = default;
  /// Adds an event, as `EventFile` cut it. After a `BadText`, `columns` must be cleared.
  virtual void parse(std::string_view event, EventColumns& columns) = 0;
};

/// `head` must outlive them.
std::unique_ptr<EventParser> make_lhe_parser(const Head& head);
std::unique_ptr<EventParser> make_hepmc_parser(const Head& head);

}  // namespace hepherd::text
