/* Where records go if the configuration gives no buffer. It is an archive member of its own, so
 * that the loader, which is short of memory, can define both names itself. */
#ifndef PCSAMP_BUFFER_H
#define PCSAMP_BUFFER_H

extern char pcsamp_default_buffer[];
extern const unsigned pcsamp_default_buffer_size;

#endif
