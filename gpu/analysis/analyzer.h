/* An analyzer's insides. Private to gpu/. */
#ifndef GK_ANALYSIS_ANALYZER_H
#define GK_ANALYSIS_ANALYZER_H

#include "gpu/analysis/work.h"
#include "gpu/backend.h"

/* A backend's analyzer starts with this. */
struct gk_analyzer {
    size_t chunk_cells, chunk_points; /* about how many it takes at a time */
    /* Fills in the chunk's places, for the sizes that it has. */
    bool (*place)(gk_analyzer *analyzer, gk_parcel *chunk, gk_fault *fault);
    /* These may return before the chunk's output is on the host, */
    bool (*stress)(gk_analyzer *analyzer, const gk_parcel *chunk, const gk_stress_work *work,
                   gk_fault *fault);
    bool (*fit)(gk_analyzer *analyzer, const gk_parcel *chunk, const gk_fit_work *work,
                gk_fault *fault);
    /* and this once it is. It comes before the next `place`. */
    bool (*await)(gk_analyzer *analyzer, gk_fault *fault);
    void (*destroy)(gk_analyzer *analyzer);
    size_t (*progress)(const gk_analyzer *analyzer); /* within a chunk; or NULL */

    atomic_ullong chunks;
    atomic_bool is_cancelled;
};

/* Each returns NULL on failure. */
gk_analyzer *gk_cpu_analyzer_create(const gk_options *options, gk_fault *fault);
gk_analyzer *gk_cuda_analyzer_create(const gk_options *options, gk_fault *fault);

/* Adds `bytes` to a chunk's input, and returns their offset. */
size_t gk_parcel_add(gk_parcel *chunk, size_t bytes);

/* False once it is cancelled. */
bool gk_analyzer_goes_on(const gk_analyzer *analyzer, gk_fault *fault);

/* As `place`, unless the analyzer is cancelled. */
bool gk_analyzer_place(gk_analyzer *analyzer, gk_parcel *chunk, gk_fault *fault);

#endif
