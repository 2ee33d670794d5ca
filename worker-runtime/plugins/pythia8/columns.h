#pragma once

#include <Pythia8/Event.h>
#include <Pythia8/Info.h>

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "hepherd/event.h"
#include "hepherd/setup.h"

namespace hepherd::pythia {

/// The nominal weight and the named ones.
class WeightColumns {
 public:
  /// `info` is that of an initialised Pythia. No named weight gets a name that is `taken`.
  WeightColumns(Setup& setup, const Pythia8::Info& info, std::set<std::string> taken = {});
  void write(const Pythia8::Info& info, Event& event, double factor = 1) const;

 private:
  std::vector<Writes<double>> weights_;
};

/// What describes the hard process.
class ProcessColumns {
 public:
  /// An LHE event has its own process, scale and couplings, which are then left as they are.
  ProcessColumns(Setup& setup, bool is_lhe);
  void write(const Pythia8::Info& info, Event& event) const;

 private:
  template <class T>
  Writes<T> unless_lhe(Setup& setup, const std::string& column) const {
    return is_lhe_ ? Writes<T>{} : setup.writes<T>(column);
  }

  bool is_lhe_;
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
