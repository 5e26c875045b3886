#ifndef CS_LIB_WAVEFORM_RINGDOWN_H
#define CS_LIB_WAVEFORM_RINGDOWN_H

/* The real and imaginary parts of M f for the fundamental l = m = 2 mode of a Kerr hole. */
typedef struct {
    double frequency, damping;
} cs_ringdown;

/* Spins beyond -1 and 1 count as those. */
cs_ringdown cs_ringdown_of(double spin);

#endif
