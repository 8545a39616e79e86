/* A function's source and instructions side by side, each with its share of the samples. */
#ifndef VIEWS_ANNOTATION_H
#define VIEWS_ANNOTATION_H

#include "views/code_counts.h"
#include "views/table.h"

/* A row for each instruction of each piece; or for each sampled address, where the bytes are not
 * known. The arguments must outlive the table. */
Table *annotation_table(const CodeCounts *counts, const Piece *pieces, guint piece_count);

#endif
