gk_test(fuzz_findings SOURCES findings.c LIBS gk_daemon)

set(targets message book text files journal checkpoint)

# Every build compiles the targets, so that they keep up with the code. run.sh's links them.
add_library(gk_fuzz STATIC fuzz.c replica.c stream.c ../proto/twin.c ../support/notation.c)
target_link_libraries(gk_fuzz PUBLIC gk_daemon gk_json)
foreach(name ${targets})
  add_library(gk_fuzz_${name} OBJECT ${name}.c)
  target_link_libraries(gk_fuzz_${name} PUBLIC gk_fuzz)
endforeach()
target_link_libraries(gk_fuzz_files PUBLIC gk_ctl)
if(NOT GREEKD_FUZZ)
  return()
endif()

foreach(name ${targets})
  add_executable(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE gk_fuzz_${name})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()

# replica.c stands in for these.
foreach(call bell_wait engine_create names_free store_create store_publish store_finish)
  target_link_options(fuzz_book PRIVATE -Wl,--wrap=gk_${call})
  target_link_options(fuzz_checkpoint PRIVATE -Wl,--wrap=gk_${call})
endforeach()

# Only the product guides the search, and its clock stands still so that a finding repeats.
foreach(library gk_proto gk_gpu gk_daemon gk_json gk_ctl)
  target_compile_options(${library} PRIVATE -fsanitize=fuzzer-no-link)
  target_compile_definitions(${library} PRIVATE clock_gettime=gk_fuzz_clock)
endforeach()

# The formulas are slow to compile. One vector path stands in for all, and is told of the sanitizer
# as GCC would tell it.
target_compile_definitions(gk_cpu_portable PRIVATE __SANITIZE_ADDRESS__)
target_compile_definitions(gk_gpu PRIVATE __SANITIZE_ADDRESS__
  gk_cpu_kernels_avx2=gk_cpu_kernels_portable gk_cpu_kernels_avx512=gk_cpu_kernels_portable
  gk_cpu_risk_avx2=gk_cpu_risk_portable gk_cpu_risk_avx512=gk_cpu_risk_portable)
foreach(path avx2 avx512)
  if(TARGET gk_cpu_${path})
    file(CONFIGURE OUTPUT empty.c CONTENT "")
    set_property(TARGET gk_cpu_${path} PROPERTY SOURCES ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
  endif()
endforeach()
