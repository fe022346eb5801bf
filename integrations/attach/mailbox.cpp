#include "integrations/attach/mailbox.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <utility>

#include "integrations/launch/failure.h"

namespace profrt::attach {
namespace {

namespace fs = std::filesystem;
namespace standby = format::standby;
using launch::Failure;

bool is_standby_thread(const fs::path& task) {
  std::string name;
  std::getline(std::ifstream(task / "comm"), name);
  return name == standby::thread_name;
}

/// Opening any other of the host's files could disturb it.
int open_mailbox_file(std::uint32_t pid, const fs::path& task) {
  const fs::path link = task / "fd/0";
  std::error_code error;
  const fs::path target = read_symlink(link, error);
  if (error == std::errc::permission_denied) {
    throw Failure(fmt::format(
        "process {} belongs to another user, or has turned off core dumps, so only root may record it. Run this as "
        "root, or as its user.",
        pid));
  }
  const bool is_mailbox = target.native().starts_with(fmt::format("/memfd:{} ", standby::file_name));
  return is_mailbox ? ::open(link.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
}

}  // namespace

std::optional<Mailbox> Mailbox::open(std::uint32_t pid) {
  std::error_code gone;
  for (fs::directory_iterator task(fmt::format("/proc/{}/task", pid), gone), end; task != end; task.increment(gone)) {
    const int descriptor = is_standby_thread(*task) ? open_mailbox_file(pid, *task) : -1;
    if (descriptor < 0) continue;
    Mailbox mailbox(pid, std::stoul(task->path().filename()), descriptor);
    struct stat status{};
    const int seals = fcntl(descriptor, F_GET_SEALS);
    if (seals < 0 || (seals & F_SEAL_SHRINK) == 0 || fstat(descriptor, &status) != 0 ||
        std::cmp_less(status.st_size, sizeof(standby::Mailbox)))
      continue;
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0)
      throw Failure(fmt::format("another `profrt record -p` is recording process {}. Wait for it, or end it.", pid));
    void* const shared = mmap(nullptr, sizeof(standby::Mailbox), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (shared == MAP_FAILED) throw Failure(fmt::format("cannot reach process {}: {}.", pid, std::strerror(errno)));
    mailbox.shared_ = static_cast<standby::Mailbox*>(shared);
    if (mailbox.shared_->version == standby::version) return mailbox;
    if (mailbox.shared_->version != 0)
      throw Failure(fmt::format("process {} has the runtime of another release. Use that release's profrt.", pid));
  }
  return std::nullopt;
}

Mailbox::Mailbox(Mailbox&& other) noexcept
    : pid_(other.pid_),
      tid_(other.tid_),
      descriptor_(std::exchange(other.descriptor_, -1)),
      shared_(std::exchange(other.shared_, nullptr)) {}

Mailbox::~Mailbox() {
  if (shared_ != nullptr) munmap(shared_, sizeof *shared_);
  if (descriptor_ >= 0) close(descriptor_);
}

void Mailbox::ask(const standby::Request& request) {
  shared_->request = request;
  ++shared_->asked;
  ring();
}

std::optional<int> Mailbox::answer() const {
  return shared_->answered == shared_->asked ? std::optional<int>(shared_->outcome) : std::nullopt;
}

void Mailbox::ring() {
  ++shared_->bell;
  syscall(SYS_futex, &shared_->bell, FUTEX_WAKE, 1);
}

bool Mailbox::is_heard() const { return is_standby_thread(fmt::format("/proc/{}/task/{}", pid_, tid_)); }

}  // namespace profrt::attach
