#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

namespace hepherd {

/// A histogram's axis, and the layout of its content. The content is an array of sums, so that two
/// contents merge by adding: the `Moment`s, then weight and squared weight for each bin, with the
/// underflow first and the overflow last.
struct Histogram {
  enum Moment : std::size_t { fills, sum_w, sum_w2, sum_wx, sum_wx2, moments };

  std::string name{};
  std::string title{};
  std::string x_label{};
  std::size_t bins = 1;
  double low = 0;
  double high = 1;
  /// Empty when the bins are of one width.
  std::vector<double> edges{};

  std::size_t sums() const { return moments + 2 * (bins + 2); }

  /// As ROOT's TAxis finds it, to the last rounding; NaN is an overflow.
  std::size_t bin_of(double x) const {
    if (x < low) return 0;
    if (!(x < high)) return bins + 1;
    if (edges.empty()) {
      // The division only comes near: the edges, as the axis reports them, decide.
      const double width = (high - low) / static_cast<double>(bins);
      const auto near = static_cast<std::size_t>((x - low) / width);
      const auto edge = [&](std::size_t i) { return low + width * static_cast<double>(i); };
      if (x < edge(near)) return near;
      return std::min(x < edge(near + 1) ? near + 1 : near + 2, bins + 1);
    }
    return static_cast<std::size_t>(std::ranges::upper_bound(edges, x) - edges.begin());
  }

  void fill(double* content, double x, double weight) const {
    const std::size_t bin = bin_of(x);
    content[fills] += 1;
    content[moments + 2 * bin] += weight;
    content[moments + 2 * bin + 1] += weight * weight;
    if (bin == 0 || bin > bins) return;
    content[sum_w] += weight;
    content[sum_w2] += weight * weight;
    content[sum_wx] += weight * x;
    content[sum_wx2] += weight * x * x;
  }
};

}  // namespace hepherd
