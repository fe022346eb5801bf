#include <doctest/doctest.h>

#include "tests/unit/symbolize/binary_fixture.h"

using namespace profrt::symbolize;

TEST_CASE_FIXTURE(BinaryFixture, "a binary that changed after the run is not named, and its old copy is") {
  for (const std::string build_id : {"-Wl,--build-id", "-Wl,--build-id=none"}) {
    CAPTURE(build_id);
    build_library(build_id);
    const ModuleIdentity recorded = identify("lib.so");
    const std::uint64_t alpha = address_of("lib.so", "alpha");
    run("touch -d tomorrow lib.so && cp lib.so old");
    CHECK(name_at(recorded, alpha) == "alpha");
    CHECK(warnings.empty());

    build_library(build_id + " -DFIRST=omega -DSECOND=alpha");
    CHECK(name_at(recorded, alpha) == bare_name("lib.so", alpha));
    CHECK(warned_only("was rebuilt or replaced"));
    run("cp lib.so debug/lib.so");
    CHECK(name_at(recorded, alpha) == bare_name("lib.so", alpha));

    run("rm lib.so");
    CHECK(name_at(recorded, alpha) == bare_name("lib.so", alpha));
    CHECK(warned_only("was deleted"));
    run("mkfifo lib.so debug/fifo");
    CHECK(name_at(recorded, alpha) == bare_name("lib.so", alpha));
    CHECK(warned_only("is not a regular file"));

    run("mv old debug");
    CHECK(name_at(recorded, alpha) == "alpha");
    CHECK(warnings.empty());
    run("rm lib.so debug/*");
  }
}

TEST_CASE_FIXTURE(BinaryFixture, "a deleted binary is named from its debug file") {
  build_library("-g -Wl,--build-id");
  const ModuleIdentity recorded = identify("lib.so");
  const std::uint64_t hidden = address_of("lib.so", "hidden");
  run("objcopy --only-keep-debug lib.so debug/lib.so.debug && rm lib.so");
  const SourceFrame frame = resolve(recorded, {hidden})[0][0];
  CHECK(frame.name == "hidden");
  CHECK(frame.file.ends_with("library.c"));
}

TEST_CASE_FIXTURE(BinaryFixture,
                  "a large binary with no build id and another time is used only if the user offers it") {
  build_library("-Wl,--build-id=none -DBALLAST=2000000");
  const ModuleIdentity recorded = identify("lib.so");
  const std::uint64_t alpha = address_of("lib.so", "alpha");
  CHECK(name_at(recorded, alpha) == "alpha");

  run("touch -d tomorrow lib.so");
  CHECK(name_at(recorded, alpha) == bare_name("lib.so", alpha));
  CHECK(warned_only("no build id to tell which"));
  run("cp -p lib.so debug");
  CHECK(name_at(recorded, alpha) == "alpha");
  CHECK(warned_only("names may be wrong"));
}

TEST_CASE_FIXTURE(BinaryFixture, "a binary that the runtime could not identify is not named") {
  build_library("-Wl,--build-id=none");
  ModuleIdentity recorded;
  recorded.path = folder / "lib.so";
  CHECK(resolve(recorded, {address_of("lib.so", "alpha")})[0][0].nameless);
  CHECK(warned_only("cannot be recognized"));
}
