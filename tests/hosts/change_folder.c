// Moves into a new folder, and there starts a child and then execs itself. Only the new images work.
// Right result: nothing appears in that folder.

#include "tests/hosts/host.h"

NOINLINE void hot_change_folder(double seconds) { work(seconds); }

static void become(const char* stage, const char* folder) {
  execl("/proc/self/exe", "change_folder", stage, folder, NULL);
  FAIL("exec: %m");
}

int main(int count, char** arguments) {
  if (count == 1) {
    char folder[] = "folder.XXXXXX";
    CHECK(mkdtemp(folder) != NULL && chdir(folder) == 0);
    const pid_t child = fork();
    if (child == 0) become("child", folder);
    expect_success(child);
    become("last", folder);
  }
  hot_change_folder(WORK_SECONDS / 2);
  if (strcmp(arguments[1], "child") == 0) return 0;
  CHECK(chdir("..") == 0 && rmdir(arguments[2]) == 0);
  say_ok();
}
