# What perfref-conform and perfref-fuzz share: both run other people's programs, and report on them.
add_library(perfref_harness STATIC descendants.cc files.cc page.cc process.cc workers.cc)
target_include_directories(perfref_harness PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(perfref_harness PUBLIC perfref::text)
