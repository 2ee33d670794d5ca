#include "messages.h"

#include <G4UImanager.hh>
#include <G4ios.hh>
#include <algorithm>
#include <iostream>
#include <utility>

namespace hepherd::geant4 {

Messages::Messages() {
  G4UImanager::GetUIpointer();  // whose constructor resets the destination
  G4iosSetDestination(this);
}

std::vector<std::string> Messages::end_start_up() {
  rethrow_failure();
  starting_ = false;
  return std::exchange(warnings_, {});
}

void Messages::rethrow_failure() const {
  if (!failure_.empty()) throw Failure(failure_);
}

G4bool Messages::Notify(const char* origin, const char* code, G4ExceptionSeverity severity,
                        const char* description) {
  if (severity == IgnoreTheIssue) return false;
  const std::string text = G4StrUtil::strip_copy(G4StrUtil::rstrip_copy(description, '\n')) +
                           "\n(Geant4's " + code + ", from " + origin + ")";
  if (severity == JustWarning) {
    ReceiveG4cerr(text + "\n");
    return false;
  }
  failure_ = text;
  throw Failure(text);
}

G4int Messages::ReceiveG4cout(const G4String& text) {
  if (!starting_) std::cout << text << std::flush;
  return 0;
}

G4int Messages::ReceiveG4cerr(const G4String& text) {
  constexpr std::size_t most_warnings = 20;
  if (!starting_) {
    std::cerr << text;
  } else if (const std::string line = G4StrUtil::rstrip_copy(text, '\n');
             !line.empty() && warnings_.size() < most_warnings &&
             std::ranges::find(warnings_, line) == warnings_.end()) {
    warnings_.push_back(line);
  }
  return 0;
}

}  // namespace hepherd::geant4
