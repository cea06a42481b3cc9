// Exit and fork.
#pragma once

namespace lanewise::runtime {

/// Registers the handlers. Called after the CUDA driver has registered its own, so that ours run first.
void watch_process();

/// On the main thread, makes `exit` finish queued work before it destroys any static object.
void finish_work_before_exit();

/// Whether this process was forked from one that had used SYCL.
bool has_forked() noexcept;

/// Throws in a child process, which the CUDA driver does not serve.
void require_gpu_access();

} // namespace lanewise::runtime
