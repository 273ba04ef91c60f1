add_library(gk_test_capture STATIC capture.c twin.c)
target_link_libraries(gk_test_capture PUBLIC gk_test_support)

foreach(name fuzz records rejects schedule tables text ticks unpack)
  gk_test(proto_${name} SOURCES ${name}.c LIBS gk_test_capture)
endforeach()
