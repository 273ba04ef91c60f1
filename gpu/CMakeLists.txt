add_library(gk_gpu STATIC
  backend.c keep.c names.c pipeline.c sort.c
  analysis/analyzer.c analysis/fit.c analysis/stress.c
  book/accounts.c book/backlog.c book/batch.c book/book.c book/seal.c book/segments.c
  book/tape.c book/vector.c
  cpu/analyzer.c cpu/book.c cpu/cpu.c cpu/history.c cpu/pool.c cpu/pricer.c cpu/studies.c
  indicator/history.c indicator/maker.c indicator/set.c)
target_link_libraries(gk_gpu PUBLIC Threads::Threads m)

function(gk_vector_path name)
  add_library(gk_cpu_${name} OBJECT cpu/kernels.c cpu/risk_kernels.c)
  target_compile_definitions(gk_cpu_${name} PRIVATE GK_CPU_KERNELS=gk_cpu_kernels_${name}
                                                    GK_CPU_RISK_KERNELS=gk_cpu_risk_${name})
  target_compile_options(gk_cpu_${name} PRIVATE ${ARGN})
  # The formulas pass vectors by pointer, and checking each one twice halves their speed.
  if(GREEKD_SANITIZE MATCHES address)
    target_compile_options(gk_cpu_${name} PRIVATE -fno-sanitize-address-use-after-scope
                           -fno-sanitize=null,alignment,pointer-overflow,object-size)
  endif()
  target_sources(gk_gpu PRIVATE $<TARGET_OBJECTS:gk_cpu_${name}>)
endfunction()

gk_vector_path(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  gk_vector_path(avx2 -mavx2 -mfma)
  gk_vector_path(avx512 -mavx512f -mavx512dq -mavx512vl -mfma)
endif()

if(GREEKD_HAS_CUDA)
  target_sources(gk_gpu PRIVATE cuda/book.c cuda/device.c cuda/kernels.cu cuda/pricer.c
                                cuda/analyzer.c cuda/history.c cuda/keepsake.c cuda/risk.cu
                                cuda/queued.cu cuda/sort.cu cuda/studies.cu cuda/trace.c)
  # Static, so that one binary starts with or without a driver.
  target_link_libraries(gk_gpu PRIVATE CUDA::cudart_static)
else()
  target_sources(gk_gpu PRIVATE cuda/absent.c)
endif()
