#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

#include "hepherd/event.h"

namespace hepherd {

/// A cross-section, as sums over events, so that two parts of a job merge by adding.
struct CrossSection {
  /// `p` is an event's picobarns and `t` its trials.
  enum Sum : std::size_t { events, weights, p, t, pp, pt, tt, sums };

  static void add(std::span<double> to, const Generated& event) {
    to[events] += 1;
    to[weights] += event.weight;
    to[p] += event.picobarns;
    to[t] += event.trials;
    to[pp] += event.picobarns * event.picobarns;
    to[pt] += event.picobarns * event.trials;
    to[tt] += event.trials * event.trials;
  }

  static double value_pb(std::span<const double> of) { return of[t] > 0 ? of[p] / of[t] : 0; }

  /// The standard error of a ratio of sums, to first order. One event says nothing of the spread,
  /// and gets an error of 100%.
  static double error_pb(std::span<const double> of) {
    const double ratio = value_pb(of);
    if (of[events] < 2 || of[t] <= 0) return std::abs(ratio);
    const double scatter = of[pp] - 2 * ratio * of[pt] + ratio * ratio * of[tt];
    return std::sqrt(std::max(0.0, scatter) * of[events] / (of[events] - 1)) / of[t];
  }
};

}  // namespace hepherd
