/* The last samples of a run, in time order: what a machine was doing when it stopped. */
#ifndef VIEWS_LATEST_H
#define VIEWS_LATEST_H

#include "profile/profile.h"
#include "views/table.h"

/* Samples that follow one another in one function share a row. The profile needs its timeline. */
Table *latest_samples_table(const Profile *profile, guint rows);

#endif
