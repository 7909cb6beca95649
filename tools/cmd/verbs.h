/* SPDX-License-Identifier: GPL-2.0 */
/* Each is defined in cmd/<first word>.c and listed in main.c. */
#ifndef TOOLS_CMD_VERBS_H
#define TOOLS_CMD_VERBS_H

#include "verb.h"

extern const struct verb verb_status;
extern const struct verb verb_export;
extern const struct verb verb_unexport;
extern const struct verb verb_sessions;
extern const struct verb verb_disconnect;
extern const struct verb verb_save;
extern const struct verb verb_apply;
extern const struct verb verb_check;
extern const struct verb verb_import;
extern const struct verb verb_clear;
extern const struct verb verb_host_add;
extern const struct verb verb_host_set;
extern const struct verb verb_host_remove;
extern const struct verb verb_host_list;
extern const struct verb verb_group_add;
extern const struct verb verb_group_remove;
extern const struct verb verb_group_list;
extern const struct verb verb_backstore_add;
extern const struct verb verb_backstore_set;
extern const struct verb verb_backstore_resize;
extern const struct verb verb_backstore_rename;
extern const struct verb verb_backstore_remove;
extern const struct verb verb_backstore_list;
extern const struct verb verb_target_add;
extern const struct verb verb_target_set;
extern const struct verb verb_target_enable;
extern const struct verb verb_target_disable;
extern const struct verb verb_target_drain;
extern const struct verb verb_target_resume;
extern const struct verb verb_target_remove;
extern const struct verb verb_target_list;
extern const struct verb verb_target_login;
extern const struct verb verb_lun_add;
extern const struct verb verb_lun_set;
extern const struct verb verb_lun_map;
extern const struct verb verb_lun_unmap;
extern const struct verb verb_lun_remove;
extern const struct verb verb_lun_list;
extern const struct verb verb_acl_add;
extern const struct verb verb_acl_set;
extern const struct verb verb_acl_remove;
extern const struct verb verb_acl_list;
extern const struct verb verb_alua_add;
extern const struct verb verb_alua_set;
extern const struct verb verb_alua_remove;
extern const struct verb verb_alua_list;
extern const struct verb verb_resource_start;
extern const struct verb verb_resource_stop;
extern const struct verb verb_resource_status;
extern const struct verb verb_cluster_init;
extern const struct verb verb_cluster_status;
extern const struct verb verb_cluster_prefer;
extern const struct verb verb_cluster_forget;
extern const struct verb verb_reservation_list;
extern const struct verb verb_reservation_clear;
extern const struct verb verb_ports;
extern const struct verb verb_metrics;
extern const struct verb verb_top;
extern const struct verb verb_events;
extern const struct verb verb_doctor;
extern const struct verb verb_selftest;
extern const struct verb verb_rejects;
extern const struct verb verb_explain;
extern const struct verb verb_debug_on;
extern const struct verb verb_debug_off;

#endif
