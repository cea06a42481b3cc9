#pragma once

namespace lanewise::runtime::cpu {

/// From now on, a work-item that overflows its stack on the calling thread ends the process with a message
/// that names its kernel. Other faults go to whatever handled them before.
void watch_for_stack_overflow();

} // namespace lanewise::runtime::cpu
