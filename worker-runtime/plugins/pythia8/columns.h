#pragma once

#include <Pythia8/Event.h>
#include <Pythia8/Info.h>

#include <cstdint>
#include <string>
#include <vector>

#include "hepherd/event.h"
#include "hepherd/setup.h"

namespace hepherd::pythia {

/// The nominal weight and the named ones.
class WeightColumns {
 public:
  /// `info` is that of an initialised Pythia.
  WeightColumns(Setup& setup, const Pythia8::Info& info);
  void write(const Pythia8::Info& info, Event& event) const;

 private:
  std::vector<Writes<double>> weights_;
};

/// What describes the hard process.
class ProcessColumns {
 public:
  explicit ProcessColumns(Setup& setup);
  void write(const Pythia8::Info& info, Event& event) const;

 private:
  Writes<std::int32_t> process_id_;
  Writes<float> pt_hat_, scale_, alpha_s_, alpha_qed_;
  Writes<std::int32_t> id1_, id2_;
  Writes<float> x1_, x2_;
  Writes<std::int32_t> interactions_;
};

/// The event record, without its line 0, which stands for the whole event.
class ParticleColumns {
 public:
  explicit ParticleColumns(Setup& setup);
  void write(const Pythia8::Event& record, Event& event) const;

 private:
  Writes<std::int32_t[]> pdg_id_, status_;
  Writes<float[]> px_, py_, pz_, e_, mass_, charge_;
  Writes<std::int32_t[]> mother1_, mother2_, daughter1_, daughter2_;
  Writes<float[]> vx_, vy_, vz_, vt_;
};

}  // namespace hepherd::pythia
