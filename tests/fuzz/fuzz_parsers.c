/* One libFuzzer target for every parser of ours; CHIRPSIEVE_FUZZ_PARSER picks which. Each must
 * accept its input or refuse it as bad input, and neither crash nor leak. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "app/options.h"
#include "base/log.h"
#include "io/bank.h"
#include "io/injection/file.h"
#include "io/psd_file.h"
#include "io/strain/file.h"
#include "io/strain/tables.h"
#include "lib/bank/rules.h"
#include "lib/options/search.h"
#include "lib/waveform/evaluate.h"

/* The input, both as text and as a file. */
typedef struct {
    char *text, path[32];
    cs_pool pool;
} input;

static const cs_span some_span = {1000000000, 1000004096};

static cs_bank_options bank_options(void) {
    static const char *approximants[] = {"TaylorF2:mtotal<4", "IMRPhenomD:else"};
    return (cs_bank_options){.approximants = {approximants, CS_COUNT_OF(approximants)},
                             .order = -1,
                             .low_frequency_cutoff = 30,
                             .spectrum = {1.0 / 16, 16384},
                             .segment_start_pad = 1e4};
}

static cs_status parse_bank(input *in) {
    cs_bank_options options = bank_options();
    options.enable_bank_start_frequency = strstr(in->text, "f_lower") != NULL;
    cs_bank bank = {0};
    cs_bank_file file = {.path = in->path};
    const cs_status status = cs_bank_read(&options, cs_bank_file_source(&file), 1, &bank);
    in->pool = bank.pool;
    return status;
}

static cs_status apply_rules(const cs_bank_options *options, cs_bank *bank) {
    cs_bank_rules rules = {0};
    cs_template templ = {.mass1 = 30, .mass2 = 20, .spin1z = 0.3, .f_lower = 30};
    const char *model = NULL;
    CS_TRY(cs_template_make(&templ, "IMRPhenomD"));
    CS_TRY(cs_bank_rules_parse(options, bank, &rules));
    CS_TRY(cs_bank_rules_approximant(&rules, &templ, &model));
    return cs_bank_rules_vetoes(&rules, &templ);
}

/* Three lines: --chisq-bins, --approximant and --sgchisq-locations. */
static cs_status parse_expressions(input *in) {
    cs_bank_options options = bank_options();
    options.chisq_bins = strsep(&in->text, "\n");
    const char *approximant = strsep(&in->text, "\n"), *tiles = strsep(&in->text, "\n");
    if (approximant)
        options.approximants = (cs_texts){&approximant, 1};
    options.sgchisq_locations = (cs_texts){&tiles, tiles != NULL};
    cs_bank bank = {0};
    const cs_status status = apply_rules(&options, &bank);
    in->pool = bank.pool;
    return status;
}

static cs_status parse_arguments(int count, char *const *words) {
    const cs_option_table table = {.base = &cs_search_option_table, .config_argument = true};
    cs_options *options = NULL;
    const cs_status status = cs_options_parse(&table, count, words, &options);
    cs_options_free(options);
    return status;
}

/* Input that could name another file to read is left out. */
static cs_status parse_config(input *in) {
    char *words[] = {in->path};
    return strstr(in->text, "include") ? CS_OK : parse_arguments(1, words);
}

static cs_status parse_flags(input *in) {
    if (strncmp(in->text, "--", 2) != 0 || strcasestr(in->text, "config"))
        return CS_OK;
    char *words[128] = {"--verbose"};
    int count = 1;
    while (in->text && count < CS_COUNT_OF(words))
        words[count++] = strsep(&in->text, " \n");
    return parse_arguments(count, words);
}

static cs_status parse_injections(input *in) {
    cs_injections injections;
    return cs_injections_read(&in->pool, in->path, &injections);
}

static cs_status parse_gates(input *in) {
    const cs_strain_gate *gates = NULL;
    int32_t count = 0;
    return cs_gate_file_read(&in->pool, in->path, &gates, &count);
}

static cs_status parse_segments(input *in) {
    cs_intervals segments = {0};
    return cs_segment_file_read(&in->pool, in->path, "H1", (cs_texts){0}, &segments);
}

static cs_status parse_cache(input *in) {
    cs_texts paths = {0};
    CS_TRY(cs_frame_cache_read(&in->pool, in->path, some_span, &paths));
    return cs_urls_to_paths(&in->pool, &paths);
}

static cs_status parse_strain(input *in) {
    cs_strain_listing listing = {.pool = &in->pool};
    cs_strain_cursor cursor = {0};
    CS_TRY(cs_text_strain_list(&listing, in->path));
    CS_TRY(cs_strain_cursor_move(&cursor, listing.parts));
    return cs_strain_cursor_move(&cursor, NULL);
}

static cs_status parse_psd(input *in) {
    cs_noise_curve curve;
    double psd[65];
    CS_TRY(cs_noise_curve_load(&in->pool, &(cs_psd_source){.psd_file = in->path}, &curve));
    return cs_noise_curve_sample(&curve, 20, 4, CS_COUNT_OF(psd), psd);
}

static const struct {
    const char *name; /* also that of its seed, in seeds/ */
    cs_status (*parse)(input *in);
} parsers[] = {{"bank", parse_bank},
               {"cache", parse_cache},
               {"config", parse_config},
               {"expressions", parse_expressions},
               {"flags", parse_flags},
               {"gates", parse_gates},
               {"psd", parse_psd},
               {"injections", parse_injections},
               {"segments", parse_segments},
               {"strain", parse_strain},
               {"gzip", parse_gates},
               {"coordinates", parse_injections},
               {"xml_bank", parse_bank},
               {"xml_injections", parse_injections},
               {"xml_segments", parse_segments}};

static _Noreturn void give_up(const char *reason) {
    fprintf(stderr, "%s\n", reason);
    abort();
}

static cs_status parse(input *in) {
    const char *name = getenv("CHIRPSIEVE_FUZZ_PARSER");
    for (int i = 0; name && i < CS_COUNT_OF(parsers); i++)
        if (strcmp(name, parsers[i].name) == 0)
            return parsers[i].parse(in);
    give_up("set CHIRPSIEVE_FUZZ_PARSER to the name of a file in tests/fuzz/seeds");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    cs_log_mute(true);
    char *text = strndup((const char *)bytes, size);
    const int file = memfd_create("input", 0);
    if (!text || file < 0 || write(file, bytes, size) != (ssize_t)size)
        give_up("cannot hold the input");
    input in = {.text = text};
    snprintf(in.path, sizeof in.path, "/proc/self/fd/%d", file);
    const cs_status status = parse(&in);
    if (status != CS_OK && (status != CS_BAD_INPUT || getenv("CHIRPSIEVE_FUZZ_VALID")))
        give_up(cs_error_message());
    cs_pool_release(&in.pool);
    close(file);
    free(text);
    return 0;
}
