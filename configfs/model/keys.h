/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A model as a set of keys, one for each thing that can be there or not: a
 * backstore, an ALUA group, a target, a LUN, an ACL, a mapping, or a setting of a
 * target or an ACL. The roster's ports and groups count as ACLs. A key has no LUN
 * number, so that it survives renumbering.
 * A set is a struct strings in strcmp() order, without repeats.
 */
#ifndef CONFIGFS_MODEL_KEYS_H
#define CONFIGFS_MODEL_KEYS_H

#include "model/model.h"

/* Adds the keys of @model. Other programs' backstores and half-made things have none. */
void keys_add_model(struct strings *keys, const struct model *model);
/* Removes from @model each thing that has one of @keys, with all that depends on it. */
void keys_prune_model(const struct strings *keys, struct model *model);

/* Turns any list into a set. */
void keys_sort(struct strings *keys);
/* Adds those of @more that are not in @except. */
void keys_add(struct strings *keys, const struct strings *more, const struct strings *except);
void keys_remove(struct strings *keys, const struct strings *unwanted);

#endif
