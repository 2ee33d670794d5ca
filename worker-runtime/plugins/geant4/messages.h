#pragma once

#include <G4VExceptionHandler.hh>
#include <G4coutDestination.hh>
#include <stdexcept>
#include <string>
#include <vector>

namespace hepherd::geant4 {

/// What Geant4 would have ended the program, the run or the event for.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Takes all that Geant4 says on this thread. Its errors are thrown as `Failure`.
class Messages : public G4VExceptionHandler, public G4coutDestination {
 public:
  Messages();

  /// Returns the warnings so far; all else was dropped. From now on everything is printed.
  std::vector<std::string> end_start_up();
  /// Throws a failure again that Geant4 may have caught itself.
  void rethrow_failure() const;
  void forget_failure() { failure_.clear(); }

 private:
  G4bool Notify(const char* origin, const char* code, G4ExceptionSeverity severity,
                const char* description) override;
  G4int ReceiveG4cout(const G4String& text) override;
  G4int ReceiveG4cerr(const G4String& text) override;

  bool starting_ = true;
  std::vector<std::string> warnings_;
  std::string failure_;
};

}  // namespace hepherd::geant4
