/* Which strain to search, and how to condition it. */
#ifndef CS_LIB_STRAIN_OPTIONS_H
#define CS_LIB_STRAIN_OPTIONS_H

#include "lib/condition/settings.h"
#include "lib/options/table.h"

/* The options of the same names. At most one is set. */
typedef struct {
    const char *psd_model, *psd_file, *asd_file;
} cs_psd_source;

static inline bool cs_psd_source_given(const cs_psd_source *source) {
    return source->psd_model || source->psd_file || source->asd_file;
}

/* Options by their names; NULL or 0 where one is not given. Only a source opens files. */
typedef struct {
    cs_texts frame_files; /* .gwf frames, HDF5 or GWOSC's text */
    cs_texts frame_caches;
    const char *frame_sieve;
    const char *channel_name;
    int64_t gps_start_time, gps_end_time;
    /* A time of 0 stands for none, as in PyCBC, unless it was given for strain that starts before.
     */
    struct {
        bool gps_start, gps_end, trig_start, trig_end;
    } given;
    bool to_the_edges; /* triggers come from all the time that can give any, unless limited */
    const char *segment_file; /* a table of the spans whose data may be used */
    cs_texts segment_names;   /* the lists that count, if that file is XML */
    /* GWOSC's flags that each second must have, like "DATA,CBC_CAT2"; NULL is "DATA". */
    const char *quality_flags;
    const char *gating_file;
    cs_psd_source psd;
    const char *psd_output;
    cs_condition_settings condition;
} cs_strain_options;

#endif
