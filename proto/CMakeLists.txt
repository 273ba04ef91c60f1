add_library(gk_proto STATIC
  buffer.c decode.c error.c field.c message.c pack.c record.c schedule.c table.c text.c topic.c
  calendar.c gate.c journal.c key.c roots.c terms.c tick.c unpack.c)
target_link_libraries(gk_proto PUBLIC PkgConfig::MSGPACK m PRIVATE PkgConfig::ZMQ Threads::Threads)
target_include_directories(gk_proto SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})
