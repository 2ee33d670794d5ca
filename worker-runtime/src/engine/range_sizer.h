#pragma once

#include <cstdint>

#include "engine/plan.h"

namespace hepherd {

/// Sizes ranges by what earlier ones cost. It cuts at the ends of input clusters, so that nothing
/// is decompressed twice, unless the steps cost far more than that or a shared reader has done it;
/// and it shrinks ranges toward the job's end, so that workers finish together.
class RangeSizer {
 public:
  /// `plan` must outlive the sizer.
  RangeSizer(const Plan& plan, std::size_t workers);

  /// The end of the range that starts `open`: past its start, and within it and its segment.
  std::uint64_t cut(Range open) const;
  std::uint64_t expected_bytes(Range range) const;
  void observe(std::uint64_t entries, double step_seconds, double io_seconds, std::uint64_t bytes);
  /// Makes ranges longer than usual, for steps that have a large cost for each.
  void stretch_to(double seconds);

 private:
  double bytes_per_entry(const Segment& segment) const;

  const Plan& plan_;
  double workers_;
  double usual_seconds_;
  // Sums over recent ranges, in which each older one counts half as much.
  double ranges_ = 0;
  double entries_ = 0;
  double step_seconds_ = 0;
  double io_seconds_ = 0;
  double bytes_ = 0;
};

}  // namespace hepherd
