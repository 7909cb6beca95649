/* SPDX-License-Identifier: GPL-2.0 */
/* The checks that every configuration must pass before it is planned. */
#ifndef CONFIGFS_MODEL_VALIDATE_H
#define CONFIGFS_MODEL_VALIDATE_H

#include "model/model.h"

/* Checking stops after about this many errors, since each costs a search for a suggestion. */
#define MAX_ERRORS 100

/*
 * Checks what a model must satisfy on any machine.  Objects that came from the
 * kernel are taken as they are.
 */
int validate(const struct model *model, struct strings *errors);

#endif
