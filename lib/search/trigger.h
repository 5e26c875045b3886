#ifndef CS_LIB_SEARCH_TRIGGER_H
#define CS_LIB_SEARCH_TRIGGER_H

#include <stdint.h>

typedef struct {
    int64_t sample; /* GPS time x sample rate */
    int32_t templ;  /* row of the bank */
    float snr, phase;
    float chisq;        /* unreduced */
    int32_t chisq_bins; /* 0 where it was not computed */
    float sigmasq;
    float sg_chisq;      /* 1 where it was not computed */
    float psd_variation; /* 0 where it was not measured */
} cs_trigger;

/* For qsort and bsearch: by template, then time. */
static inline int cs_trigger_order(const void *a, const void *b) {
    const cs_trigger *left = a, *right = b;
    if (left->templ != right->templ)
        return left->templ < right->templ ? -1 : 1;
    return (left->sample > right->sample) - (left->sample < right->sample);
}

#endif
