/* Named figures, from which summary.py makes its table. Each is appended to the file of --figures
 * as a line of JSON, with the backend and a dot before its name. Without that flag none is kept. */
#ifndef GK_BENCH_FIGURE_H
#define GK_BENCH_FIGURE_H

#include "tests/bench/bench.h"

/* `name` is a format. A value that is not finite is written as null. */
void gk_figure(const gk_bench *bench, double value, const char *name, ...)
    __attribute__((format(printf, 3, 4)));

void gk_figure_text(const gk_bench *bench, const char *text, const char *name);

#endif
