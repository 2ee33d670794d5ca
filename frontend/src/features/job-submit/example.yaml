# A toy Z peak. It needs no data: each event draws its own numbers.
name: toy Z peak
input:
  events: 2e7
steps:
  - define:
      mass: rng_.normal(91.2, 2.5)
      pt: -30 * std::log(1 - rng_.uniform())
  - filter: pt > 40
    name: high pt
  - histogram: { name: mass, value: mass, bins: [80, 71, 111], x_label: mass (GeV) }
  - filter: std::abs(mass - 91.2) < 2
    name: on the peak
streams:
  peak: {}
