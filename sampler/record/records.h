/* For the calls that give a sample more than a PC. */
#ifndef PCSAMP_RECORDS_H
#define PCSAMP_RECORDS_H

/* From now on each sample is kept as a record, with its task, mark and place in the code map.
 * Cheap after the first call, which also fills in pcsamp_image.run.cycle_khz. */
void pcsamp_want_records(void);

#endif
