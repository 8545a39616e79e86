/* The account of the run, with which a report opens. */
#ifndef VIEWS_ACCOUNT_H
#define VIEWS_ACCOUNT_H

#include <jansson.h>
#include <stdio.h>

#include "profile/profile.h"

/* A few lines, each with its line end. */
void account_print_text(const Profile *profile, FILE *stream);
json_t *account_to_json(const Profile *profile);

#endif
