#include "io/report/plot.h"

#include <errno.h>
#include <math.h>
#include <resolv.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/report/page.h"

/* Figures have twice the page's pixels, for sharp screens. */
enum { SHARPNESS = 2, HALF_PIXELS = 540, WIDE_PIXELS = 1120, BASE64_GROUPS = 1024 };

static const char style[] =
    "set encoding utf8\n"
    "set border 3 lc '#8793a1'\nset tics nomirror out scale 0.8,0.4 textcolor '#39444f'\n"
    "set grid back lt 1 lw 0.5 lc '#e3e8ee'\n"
    "set key above right horizontal Left reverse samplen 1.5 width 1\n"
    "set lt 1 lc '#d55e00'\nset lt 2 lc '#0072b2'\nset lt 3 lc '#9b59b6'\n"
    "set lt 4 lc '#009e73'\nset lt 5 lc '#e69f00'\nset lt 6 lc '#56b4e9'\n"
    "set lt 7 lc '#1d2733'\nset lt 8 lc '#cc79a7'\nset lt 9 lc '#b8c2cc'\nset lt 10 lc '#7a6a00'\n"
    "set palette defined (0 '#440154', 1 '#3b528b', 2 '#21918c', 3 '#5ec962', 4 '#fde725')\n";

void cs_plot_close(cs_plot *plot) {
    FILE *const files[] = {plot->script, plot->picture, plot->messages};
    for (int i = 0; i < CS_COUNT_OF(files); i++)
        if (files[i])
            fclose(files[i]);
    *plot = (cs_plot){0};
}

static cs_status cannot_keep_script(void) {
    return cs_fail(CS_FAILED, "cannot write a temporary file for gnuplot: %s", strerror(errno));
}

cs_status cs_plot_begin(cs_plot *plot, cs_plot_width width, int height) {
    cs_plot_close(plot);
    *plot = (cs_plot){tmpfile(), tmpfile(), tmpfile(), width};
    if (!plot->script || !plot->picture || !plot->messages)
        return cannot_keep_script();
    fprintf(plot->script,
            "set terminal pngcairo size %d,%d font 'sans,9' fontscale %d linewidth %d "
            "pointscale %d\n%s",
            SHARPNESS * (width == CS_PLOT_WIDE ? WIDE_PIXELS : HALF_PIXELS), SHARPNESS * height,
            SHARPNESS, SHARPNESS, SHARPNESS, style);
    return CS_OK;
}

static int start_gnuplot(const cs_plot *plot, pid_t *child) {
    static char *const arguments[] = {"gnuplot", "--default-settings", NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(plot->script), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(plot->picture), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(plot->messages), STDERR_FILENO);
    const int error = posix_spawnp(child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static cs_status draw(const cs_plot *plot) {
    if (fseek(plot->script, 0, SEEK_SET) != 0 || ferror(plot->script))
        return cannot_keep_script();
    pid_t child = 0;
    int outcome = 0;
    const int error = start_gnuplot(plot, &child);
    if (error)
        return cs_fail(CS_FAILED,
                       "the report is drawn by gnuplot, which could not be started (%s); install "
                       "it, for example with `apt install gnuplot-nox`",
                       strerror(error));
    if (waitpid(child, &outcome, 0) == child && outcome == 0 &&
        fseek(plot->picture, 0, SEEK_SET) == 0)
        return CS_OK;
    char said[512] = "";
    if (fseek(plot->messages, 0, SEEK_SET) == 0)
        said[fread(said, 1, sizeof said - 1, plot->messages)] = 0;
    return cs_fail(CS_FAILED,
                   "gnuplot could not draw a figure; the report needs version 5.2 or later, with "
                   "the pngcairo terminal. It said:\n%s",
                   said);
}

cs_status cs_plot_check(cs_plot *plot) {
    CS_TRY(cs_plot_begin(plot, CS_PLOT_HALF, HALF_PIXELS));
    return draw(plot);
}

cs_status cs_plot_finish(cs_plot *plot, FILE *page, const char *caption) {
    CS_TRY(draw(plot));
    fprintf(page, "<figure class=%s><img alt=\"", plot->width == CS_PLOT_WIDE ? "wide" : "half");
    cs_page_text(page, caption);
    fputs("\" src=\"data:image/png;base64,", page);
    unsigned char bytes[3 * BASE64_GROUPS];
    char text[4 * BASE64_GROUPS + 1];
    for (size_t count = 0; (count = fread(bytes, 1, sizeof bytes, plot->picture)) > 0;) {
        b64_ntop(bytes, count, text, sizeof text);
        fputs(text, page);
    }
    fputs("\">", page);
    cs_page_element(page, "figcaption", "%s", caption);
    fputs("</figure>\n", page);
    return CS_OK;
}

void cs_axis_include(cs_axis *axis, double value) {
    if (isfinite(value) && (value > 0 || !axis->logarithmic)) {
        axis->least = fmin(axis->least, value);
        axis->most = fmax(axis->most, value);
    }
}

static void mark_evenly(FILE *script, const char *name, const cs_axis *axis) {
    const double range = axis->most - axis->least, power = pow(10, floor(log10(range / 2)));
    const double step = power * (range > 14 * power ? 5 : range > 7 * power ? 2 : 1);
    fprintf(script, "set %stics (", name);
    for (int i = (int)(axis->least / step); i * step < axis->most; i++)
        fprintf(script, "'%g' %e, ", i * step, i * step);
    fprintf(script, "'' %e)\n", 2 * axis->most);
}

/* gnuplot marks only powers of ten, of which a short logarithmic axis may have none. */
static void mark_logarithmic(FILE *script, const char *name, const cs_axis *axis) {
    static const double steps[][12] = {
        {1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9}, {1, 1.5, 2, 3, 5, 7}, {1, 2, 5}};
    const double ratio = axis->most / axis->least;
    if (ratio > 1000 || (ratio > 20 && (axis->least < 1e-3 || axis->most > 1e5))) {
        fprintf(script, "set format %s '10^{%%T}'\n", name);
        return;
    }
    if (ratio < 1.6) {
        mark_evenly(script, name, axis);
        return;
    }
    const double *marks = steps[(ratio > 5) + (ratio > 30)];
    char separator = '(';
    fprintf(script, "set %stics ", name);
    for (int power = (int)floor(log10(axis->least)); power <= log10(axis->most); power++)
        for (int i = 0; i < CS_COUNT_OF(steps[0]) && marks[i] > 0; i++, separator = ',')
            fprintf(script, "%c'%g' %e", separator, marks[i] * pow(10, power),
                    marks[i] * pow(10, power));
    fputs(")\n", script);
}

void cs_plot_axis(cs_plot *plot, const char *name, const char *label, cs_axis *axis) {
    if (axis->least > axis->most)
        axis->least = axis->most = 1;
    if (axis->logarithmic) {
        const double margin =
            axis->most > 1.01 * axis->least ? pow(axis->most / axis->least, 0.04) : 1.5;
        *axis = (cs_axis){axis->least / margin, axis->most * margin, true};
        fprintf(plot->script, "set logscale %s\n", name);
        mark_logarithmic(plot->script, name, axis);
    } else {
        const double margin = axis->most > axis->least ? 0.01 * (axis->most - axis->least) : 1;
        *axis = (cs_axis){axis->least - margin, axis->most + margin, false};
    }
    fprintf(plot->script, "set %srange [%.17g:%.17g]\nset %slabel '%s'\n", name, axis->least,
            axis->most, name, label);
}

int cs_axis_cell(const cs_axis *axis, int cells, double value) {
    if (!(value >= axis->least && value <= axis->most))
        return -1;
    const double share = axis->logarithmic
                             ? log(value / axis->least) / log(axis->most / axis->least)
                             : (value - axis->least) / (axis->most - axis->least);
    return share < 1 ? (int)(share * cells) : cells - 1;
}
