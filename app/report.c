/* chirpsieve report: a page of tables and plots about a search. */
#include "io/report.h"
#include "app/command.h"
#include "base/log.h"
#include "base/pool.h"

typedef struct {
    cs_texts files, strain_files;
    const char *injection_file, *bank_file;
    cs_report_request request;
} settings;

#define FIELD(member) CS_FIELD(settings, member)
// clang-format off
static const cs_option table[] = {
    {.name = "FILES", FIELD(files), .flags = CS_POSITIONAL | CS_REQUIRED | CS_PATH,
     .help = "candidates or triggers; also strain, injections and a bank, in any order"},
    {.name = "output", FIELD(request.output), .value_name = "FILE", .flags = CS_REQUIRED | CS_PATH,
     .help = "the page, as one HTML file"},
    {.name = "frame-files", .alias = "strain-files", FIELD(strain_files), .value_name = "FILE",
     .flags = CS_PATH | CS_REPEATS, .help = "strain, for close-ups of the loudest events"},
    {.name = "injection-file", FIELD(injection_file), .value_name = "FILE", .flags = CS_PATH,
     .help = "injections, to show which were found"},
    {.name = "bank-file", FIELD(bank_file), .value_name = "FILE", .flags = CS_PATH,
     .help = "an HDF5 bank, for triggers from pycbc_inspiral"},
    {.name = "events", FIELD(request.event_count), .value_name = "N", .preset = "3",
     CS_BETWEEN(0, CS_REPORT_MAX_EVENTS), .help = "how many events to show close up"},
    {.name = "title", FIELD(request.title), .preset = "Search report", .help = "the page's heading"},
};
// clang-format on

static cs_status write_report(const settings *given, cs_pool *pool) {
    cs_report_request request = given->request;
    const cs_texts lists[] = {
        given->files,
        given->strain_files,
        {(const char *[]){given->injection_file}, given->injection_file != NULL},
        {(const char *[]){given->bank_file}, given->bank_file != NULL}};
    const char **paths = NULL;
    for (const cs_texts *list = lists; list < lists + CS_COUNT_OF(lists); list++) {
        CS_TRY(CS_GROW_HOST_ARRAY(pool, paths, request.file_count + list->count));
        for (int i = 0; i < list->count; i++)
            paths[request.file_count++] = list->items[i];
    }
    request.files = paths;
    CS_TRY(cs_report_write(&request, pool->device));
    cs_note("wrote %s", request.output);
    return CS_OK;
}

static cs_status run(const cs_invocation *call) {
    cs_device_request cpu = call->device;
    cpu.kind = CS_DEVICE_CPU;
    cs_pool pool = {0};
    CS_TRY(cs_device_open(&cpu, &pool.device));
    const cs_status status = write_report(call->settings, &pool);
    cs_pool_release(&pool);
    cs_device_close(pool.device);
    return status;
}

const cs_command cs_report_command = {
    .name = "report",
    .summary = "draw a page of tables and plots about a search",
    .description = "Writes one HTML page that works offline, with a section for whatever the files "
                   "hold. The figures are drawn by gnuplot, which must be installed.",
    .example = "chirpsieve report H1.hdf L1.hdf candidates.hdf strain/*.hdf5 --output report.html",
    .options = {CS_OPTION_TABLE(table, settings)},
    .run = run,
};
