/* The drivers behind the dispatch table. They are raw and polled; the library cooks. */
#ifndef DEVICES_H
#define DEVICES_H

#include <stdbool.h>

/* Drivers share the dispatch table's signatures, whichever arguments they need. */
#define UNUSED __attribute__((unused))

/* devices.c */
void devices_init(int console, int baud_rate);
int console_device(void);
int console_put(int device, char character);
/* Makes the console usable, and starts a line on it, however the program left it. */
void console_reclaim(void);

/* com.c */
bool com_is_present(int device);
unsigned long com_init(int device, unsigned long free_memory);
void com_reclaim(int device);
int com_put(int device, char character);
void com_end_line(int device);
int com_get(int device);
int com_ready(int device);
void com_read(int device, char *buffer, int count);
int com_clear_to_send(int device);
int com_baud_rate(int device);
int com_set_baud_rate(int device, int baud_rate);
void com_enable_receive_interrupt(int device);
void com_disable_receive_interrupt(int device);

/* screen.c */
unsigned long screen_init(int device, unsigned long free_memory);
int screen_put(int device, char character);

/* keyboard.c */
int keyboard_get(int device);
int keyboard_ready(int device);
void keyboard_reset_machine(void);

#endif
