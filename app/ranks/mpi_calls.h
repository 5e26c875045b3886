/* For the files of this folder that call MPI. */
#ifndef CS_APP_RANKS_MPI_CALLS_H
#define CS_APP_RANKS_MPI_CALLS_H

#include <mpi.h>
#include <stdbool.h>

#include "base/error.h"

enum { CS_TAG_SIZE, CS_TAG_DATA, CS_TAG_INTERRUPTION, CS_TAG_FAILURE, CS_TAG_PARCEL };

static inline cs_status cs_mpi_check(int code) {
    if (code == MPI_SUCCESS)
        return CS_OK;
    char text[MPI_MAX_ERROR_STRING];
    int length = 0;
    MPI_Error_string(code, text, &length);
    return cs_fail(CS_FAILED, "MPI: %s", text);
}

#define CS_MPI_TRY(call) CS_TRY(cs_mpi_check(call))

/* Polls until the request is complete, or cs_now() passes the deadline. */
cs_status cs_mpi_await(MPI_Request request, double deadline, bool *complete);

#endif
