add_library(gk_bench STATIC
  american.c audit.c bench.c columns.c figure.c grid.c move_check.c mover.c oracle.c pulse.c relay.c
  repricer.c rig.c sweeper.c tape.c watcher.c wire.c)
target_link_libraries(gk_bench PUBLIC gk_test_support gk_client gk_sim PkgConfig::JANSSON)

# gk_benchmark(NAME SOURCES files... BACKENDS backends...)
# Builds bench_NAME. On each backend it also runs small, as a test of its answers.
function(gk_benchmark name)
  cmake_parse_arguments(arg "" "" "SOURCES;BACKENDS" ${ARGN})
  add_executable(bench_${name} ${arg_SOURCES})
  target_link_libraries(bench_${name} PRIVATE gk_bench)
  foreach(backend ${arg_BACKENDS})
    add_test(NAME bench_${name}.${backend} COMMAND bench_${name} ${backend} --small)
    set_tests_properties(bench_${name}.${backend} PROPERTIES
      SKIP_RETURN_CODE 77 TIMEOUT 300 LABELS bench)
  endforeach()
endfunction()

gk_benchmark(sweep SOURCES stages.c sweep.c BACKENDS cpu cuda)
gk_benchmark(risk SOURCES positions.c reports.c risk.c risk_forwards.c risk_scenarios.c
             risk_smiles.c risk_totals.c BACKENDS cpu cuda)
gk_benchmark(ingest SOURCES ingest.c BACKENDS cpu cuda)
gk_benchmark(move SOURCES move.c BACKENDS cpu cuda)
gk_benchmark(crowd SOURCES crowd.c BACKENDS cpu cuda)
gk_benchmark(memory SOURCES memory.c BACKENDS cpu cuda)
gk_benchmark(recovery SOURCES recovery.c BACKENDS cpu cuda)
gk_benchmark(soak SOURCES soak.c BACKENDS cpu cuda)
gk_benchmark(latency SOURCES latency.c BACKENDS cpu cuda)
gk_benchmark(risk_latency SOURCES risk_latency.c timings.c trader.c BACKENDS cpu cuda)
gk_benchmark(subscribers SOURCES subscribers.c BACKENDS cpu cuda)
gk_benchmark(bars SOURCES bar_reader.c bars.c bars_daemon.c bars_engine.c tally.c trades.c
             BACKENDS cpu cuda)

if(NATS_FOUND)
  gk_benchmark(cluster SOURCES cluster.c jetstream.c BACKENDS cpu cuda)
  target_link_libraries(bench_cluster PRIVATE gk_test_fleet PkgConfig::NATS)
endif()

gk_benchmark(pricer SOURCES pricer.c python.c BACKENDS cpu cuda)
configure_file(peers.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/peers.py COPYONLY)

gk_benchmark(history SOURCES history.c BACKENDS cpu cuda)
target_link_libraries(bench_history PRIVATE gk_talib)

if(GREEKD_HAS_CUDA)
  foreach(target bench_sweep bench_pricer bench_history)
    target_sources(${target} PRIVATE bus.c)
    target_compile_definitions(${target} PRIVATE GK_HAS_CUDA)
    target_link_libraries(${target} PRIVATE CUDA::cudart_static)
  endforeach()
endif()

# From the top, so that a relative $GREEKD_VENV means what it does to ./run.
add_test(NAME python_bench_summary WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND ${PROJECT_SOURCE_DIR}/tests/python/run.sh ${PROJECT_BINARY_DIR}
                 -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/test_summary.py)
set_tests_properties(python_bench_summary PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)

include(CheckLanguage)
find_path(QUANTLIB_INCLUDE_DIR ql/version.hpp)
find_library(QUANTLIB_LIBRARY QuantLib)
if(QUANTLIB_INCLUDE_DIR AND QUANTLIB_LIBRARY)
  check_language(CXX)
  if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    gk_benchmark(quantlib SOURCES quantlib.c quantlib_american.c quantlib_peer.cpp BACKENDS cpu)
    set_target_properties(bench_quantlib PROPERTIES CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON)
    target_include_directories(bench_quantlib SYSTEM PRIVATE ${QUANTLIB_INCLUDE_DIR})
    target_link_libraries(bench_quantlib PRIVATE ${QUANTLIB_LIBRARY})
  endif()
endif()
