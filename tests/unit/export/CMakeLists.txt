find_package(ZLIB REQUIRED)
profrt_unit_test(export_test SOURCES gzip_test.cpp captions_test.cpp subset_test.cpp LIBRARIES profrt_writers ZLIB::ZLIB)
