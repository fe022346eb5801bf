#include "integrations/cargo/command_line.h"
#include "integrations/launch/failure.h"

int main(int argc, char** argv) {
  return profrt::launch::exit_status_of([&] { return profrt::cargo::run({argv + 1, argv + argc}); });
}
