add_library(gk_unit STATIC
  case.c claim.c day.c domain.c fixture.c model.c oracle.c replay.c rig.c target.c tolerance.c)
target_link_libraries(gk_unit PUBLIC gk_test_support)

foreach(name pricer_american pricer_dividends pricer_domain pricer_formulas pricer_reference
             pricer_smooth engine_american engine_book engine_day engine_quotes engine_time
             engine_accounts engine_forwards engine_parity engine_steps analyzer_stress)
  gk_test(${name} SOURCES ${name}.c LIBS gk_unit BACKENDS)
endforeach()
foreach(name pricer_jobs pricer_mixed engine_threads)
  gk_test(${name} SOURCES ${name}.c LIBS gk_unit BACKENDS THREADED)
endforeach()
gk_test(svi SOURCES svi.c)
