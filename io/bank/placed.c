#include "io/bank/placed.h"

enum { MOST_COLUMNS = 16, MOST_NOISE_ROWS = 1 << 24 };

cs_status cs_placed_bank_write(cs_hdf *file, const cs_placed_bank *bank) {
    const int64_t count = bank->table.row_count;
    const char *names[MOST_COLUMNS];
    for (int i = 0; i < bank->table.column_count; i++) {
        const cs_named_column *column = &bank->table.columns[i];
        names[i] = column->name;
        if (column->words)
            CS_TRY(cs_hdf_write_names(file, names[i], count, column->words));
        else if (column->integers)
            CS_TRY(cs_hdf_write_column(file, names[i], CS_HDF_INT64, count, column->integers));
        else
            CS_TRY(cs_hdf_write_column(file, names[i], CS_HDF_DOUBLE, count, column->numbers));
    }
    CS_TRY(cs_hdf_write_column(file, "@parameters", CS_HDF_TEXT, bank->table.column_count, names));
    const cs_noise_curve *noise = &bank->noise;
    CS_TRY(cs_hdf_write_column(file, "noise/frequency", CS_HDF_DOUBLE, noise->count,
                               noise->frequencies));
    return cs_hdf_write_column(file, "noise/psd", CS_HDF_DOUBLE, noise->count, noise->values);
}

bool cs_bank_was_placed(const cs_hdf *file) {
    return cs_hdf_has(file, "noise/psd") && cs_hdf_has(file, "provenance/options");
}

cs_status cs_placed_bank_noise(const cs_hdf *file, cs_pool *pool, cs_noise_curve *curve) {
    double *frequencies = NULL, *values = NULL;
    int64_t count = 0;
    CS_TRY(cs_hdf_load(file, "noise/frequency", CS_HDF_DOUBLE, MOST_NOISE_ROWS, pool, &frequencies,
                       &count));
    if (count < 2)
        return cs_fail(CS_BAD_INPUT, "%s: its noise curve is empty; give --psd-file", file->path);
    CS_TRY(CS_HOST_ARRAY(pool, values, count));
    *curve = (cs_noise_curve){file->path, NULL, frequencies, values, count};
    return cs_hdf_read(file, "noise/psd", CS_HDF_DOUBLE, count, values);
}
