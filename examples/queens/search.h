/* The eight queens, searched as an or-parallel Prolog would, by workers that take turns. */
#ifndef SEARCH_H
#define SEARCH_H

/* Returns the number of solutions. */
unsigned search(void);

#endif
