/* Private to io/strain: from files, in whichever format, to the parts that they hold. */
#ifndef CS_IO_STRAIN_FILE_H
#define CS_IO_STRAIN_FILE_H

#include "lib/strain/source.h"

typedef struct {
    cs_pool *pool;
    cs_texts wanted;     /* channels that the user named; may be none */
    bool every_detector; /* a channel of each, and not just one */
    cs_strain_part *parts;
    int32_t part_count;
} cs_strain_listing;

/* Every process of the request's team calls it, and gets all the parts; there is at least one.
 * Those outside the span may not be fit to be read. */
cs_status cs_strain_list_files(cs_strain_listing *listing, const cs_strain_request *request,
                               cs_texts paths, cs_span span);

/* Starts as {.pool = pool}. */
typedef struct {
    cs_pool *pool;
    uint8_t *bytes;
    size_t size;
} cs_packed_parts;

/* Appends all the parts of one file. */
cs_status cs_parts_pack(const cs_strain_part *parts, int64_t count, cs_packed_parts *packed);

/* The parts point into the bytes. */
cs_status cs_parts_unpack(const uint8_t *bytes, const char *path, cs_strain_listing *listing);

/* Adds the parts of the chosen channels. A file without samples has none. */
cs_status cs_strain_list_file(cs_strain_listing *listing, const char *path);

/* The rest is for the formats, which each do that for a file of their own. */
cs_status cs_hdf_strain_list(cs_strain_listing *listing, const char *path);
cs_status cs_text_strain_list(cs_strain_listing *listing, const char *path);
cs_status cs_frame_strain_list(cs_strain_listing *listing, const char *path);

extern const cs_strain_format cs_hdf_strain_format, cs_text_strain_format, cs_frame_strain_format;

cs_status cs_strain_listing_add(cs_strain_listing *listing, cs_strain_part part);

typedef struct {
    const char *name;    /* with or without a detector; a channel in several pieces repeats it */
    const char *alias;   /* another that it answers to, or NULL */
    bool takes_any_name; /* of its own detector: GWOSC's files name no channel */
    const void *object;  /* the format's own */
    const char *chosen;  /* its name with a detector, if it is to be read */
} cs_held_channel;

/* Chooses at least one of a file's channels, or says which the user could name. */
cs_status cs_channels_choose(const cs_strain_listing *listing, const char *path,
                             cs_held_channel *held, int64_t count);

/* The first known detector that stands in the text as a word, like H1 in H-H1_HOFT; or NULL. */
const char *cs_detector_named_in(const char *text);

#endif
