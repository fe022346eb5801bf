// An interpreter with a profiler of its own: `tiny --profile sample.tiny`, then `profrt-report`.

#include <profrt.h>

#include <exception>
#include <iostream>
#include <string_view>

#include "evaluator.h"
#include "jit.h"

int main(int count, char** arguments) {
  bool profile = false;
  bool jit = true;
  int next = 1;
  for (; next < count; ++next) {
    const std::string_view word = arguments[next];
    if (word == "--profile") {
      profile = true;
    } else if (word == "--no-jit") {
      jit = false;
    } else {
      break;
    }
  }
  if (next != count - 1) {
    std::cerr << "usage: tiny [--profile] [--no-jit] SCRIPT\n";
    return 2;
  }

  try {
    tiny::Program program(arguments[next]);
    // PROFRT=1 may have started one already.
    if (profile && profrt_is_recording() == 0 && profrt_start("cpu", nullptr) != 0) {
      std::cerr << "tiny: cannot record a profile; running without\n";
    }
    if (jit) {
      const profrt::Region region("compile");
      for (auto& [name, function] : program.functions) tiny::compile(function);
    }
    {
      const profrt::Region region("run");
      tiny::run(program);
    }
    if (profile) profrt_stop();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "tiny: " << error.what() << '\n';
    return 1;
  }
}
