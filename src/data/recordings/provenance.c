#include "data/recordings/provenance.h"

#include "data/table/columns.h"

size_t slm_file_of_row(const slimelm_table *table, size_t row, const char **name)
{
    size_t file = table->file ? table->file[row] : 0;
    *name = table->file ? table->file_names[file] : table->name;
    return file;
}

size_t slm_part_of_row(const slimelm_table *table, size_t row)
{
    return table->part ? table->part[row] : 0;
}

size_t slm_line_of_row(const slimelm_table *table, size_t row)
{
    return table->lines ? table->lines[row] : row + 1;
}

double slm_rate_of_row(const slimelm_table *table, size_t row)
{
    return table->file ? table->file_rates[table->file[row]] : table->origin.rate;
}
