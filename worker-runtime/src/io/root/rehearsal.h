#pragma once

namespace hepherd {

/// Writes a small file in memory, with every class that outputs hold. ROOT's first use of a class
/// searches all its modules, which costs a process 0.2 s and 200 MB of mapped files.
void rehearse_root_output();

}  // namespace hepherd
