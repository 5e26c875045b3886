/* Strain in files (.gwf frames, HDF5 or GWOSC's text), and the tables that go with them. */
#ifndef CS_IO_STRAIN_H
#define CS_IO_STRAIN_H

#include "lib/strain/strain.h"

/* The files that the request's options name. */
extern const cs_strain_source cs_strain_files;

/* Whether the file is text, maybe gzipped, under GWOSC's header. */
bool cs_is_text_strain(const char *path);

/* One detector's share of a mixed set of files. */
typedef struct {
    const char *detector, *channel; /* "H1", "H1:STRAIN" */
    int32_t rate;
    cs_intervals held; /* whole seconds, tidy and never none; flags and NaNs are not looked at */
    const cs_strain_part *parts; /* in order of time */
    int32_t part_count;
    cs_texts caches;
} cs_detector_files;

/* Sorts the options' files and caches by detector, in order of name; a file may hold several.
 * `channels` take the place of the options' channel_name, for none, some or all of them. */
cs_status cs_strain_files_by_detector(cs_pool *pool, const cs_strain_options *options,
                                      cs_texts channels, cs_survey_team team,
                                      cs_detector_files **list, int *count);

/* The same for parts that are listed already, which it sorts in place. */
cs_status cs_strain_parts_by_detector(cs_pool *pool, cs_strain_part *parts, int32_t part_count,
                                      cs_detector_files **list, int *count);

/* Those parts, with the gates, segments and PSD of the request's options. */
cs_strain_source cs_strain_of_detector(const cs_detector_files *files);

/* Of the layout, the gates and a supplied PSD; not of the strain itself. */
uint64_t cs_strain_plan_hash(const cs_strain_options *options, const cs_strain_plan *plan);

/* Saves the chunk's last PSD if --psd-output is given. PyCBC's file holds the job's last, so call
 * this for the last chunk. */
cs_status cs_strain_write_psd(const cs_strain_options *options, const cs_chunk *chunk);

#endif
