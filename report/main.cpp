#include "report/cli/run.h"

int main(int argc, char** argv) { return profrt::cli::run(argc, argv); }
