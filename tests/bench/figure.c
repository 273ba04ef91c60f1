#include "tests/bench/figure.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <stdarg.h>

/* Takes the value. */
static void append(const gk_bench *bench, const char *name, json_t *value) {
    json_t *line = json_pack("{s:s++, s:o?}", "name", gk_backend_names[bench->backend], ".", name,
                             "value", value);
    FILE *file = fopen(bench->figures, "ae");
    gk_require(file && json_dumpf(line, file, JSON_REAL_PRECISION(9)) == 0 &&
                   fputc('\n', file) != EOF && fclose(file) == 0,
               "cannot write %s: %s", bench->figures, strerror(errno));
    json_decref(line);
}

void gk_figure(const gk_bench *bench, double value, const char *name, ...) {
    if (!bench->figures) return;
    char whole[128];
    va_list arguments;
    va_start(arguments, name);
    vsnprintf(whole, sizeof whole, name, arguments);
    va_end(arguments);
    append(bench, whole, isfinite(value) ? json_real(value) : NULL);
}

void gk_figure_text(const gk_bench *bench, const char *text, const char *name) {
    if (bench->figures) append(bench, name, json_string(text));
}
