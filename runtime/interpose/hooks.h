#pragma once

// What the hooks offer one another: a call may reach the runtime by its own name, or through syscall().

#include <sys/types.h>

#include <csignal>

#include "runtime/os/syscall.h"
#include "runtime/signals/router.h"

namespace profrt::process {

/// Makes a call of the host's, as syscall() would have without us: -1 and errno on failure.
long pass_on(const os::SystemCall& call) noexcept;

// Each does as the libc function that it hooks, by way of `next`.
int change_action(int signal, const struct sigaction* wanted, struct sigaction* before,
                  signals::SigactionFunction next) noexcept;
int change_mask(int how, const sigset_t* wanted, sigset_t* before, signals::SigmaskFunction next) noexcept;
int change_alternate_stack(const stack_t* wanted, stack_t* before) noexcept;
int exec_path(const char* path, char* const arguments[], char* const environment[]) noexcept;
int exec_at(int folder, const char* path, char* const arguments[], char* const environment[], int flags) noexcept;
int change_limit(pid_t process, int resource, const void* wanted, void* before) noexcept;

// Each makes the call with `next`.
using PassOn = long(const os::SystemCall& call) noexcept;
/// prctl, seccomp, capset, unshare and setns.
long change_rights(const os::SystemCall& call, PassOn* next) noexcept;
/// setuid, setreuid, setresuid, chroot and pivot_root.
long change_credentials(const os::SystemCall& call, PassOn* next) noexcept;

}  // namespace profrt::process
