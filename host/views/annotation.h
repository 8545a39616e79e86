/* A function's source and instructions side by side, each with its share of the samples. */
#ifndef VIEWS_ANNOTATION_H
#define VIEWS_ANNOTATION_H

#include "views/code_counts.h"
#include "views/table.h"

Table *annotation_table_new(void);
/* A row for each instruction; or for each sampled address, if the code's bytes are not known. */
void annotate_code(const CodeCounts *counts, const Code *code, Table *table);

#endif
