#include "app/ranks/stop_request.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

#include "base/clock.h"

static atomic_bool signalled;
static double stop_time = INFINITY;

static void note_signal(int number) {
    (void)number;
    signalled = true;
}

void cs_stop_listen(double deadline) {
    stop_time = deadline;
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool cs_stop_requested(void) {
    return signalled || (stop_time < INFINITY && cs_now() > stop_time);
}
