/* Where records go if the configuration gives no buffer. Only the calls that lead to records link
 * it, and PCSAMP_DEFAULT_BUFFER replaces it. */
#ifndef PCSAMP_BUFFER_H
#define PCSAMP_BUFFER_H

enum {
    PCSAMP_SPARE_RECORDS = 8,
    PCSAMP_SMALLEST_BUFFER = 4096 /* bytes for each CPU */
};

extern char pcsamp_default_buffer[];
extern const unsigned pcsamp_default_buffer_size;

#endif
