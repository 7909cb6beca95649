# SPDX-License-Identifier: GPL-2.0
# What the tests of srptctl's configuration verbs need. Each program is linked
# with srptctl's own objects, and sees their changes to configfs in faults.c.

ctl_wrap	:= -Wl,--wrap=mkdir,--wrap=rmdir,--wrap=symlink,--wrap=unlink,--wrap=sys_write
ctl_support	:= selftests/ctl/faults.o selftests/ctl/mock_lio.o
ctl_san_support	:= $(addprefix $(BUILD)/tools/san/,$(ctl_support))
ctl_sweep_objs	:= $(addprefix $(BUILD)/tools/obj/,$(ctl_support) \
			selftests/ctl/snapshot.o selftests/ctl/sweep.o)

HOST_SOURCES_ctl = $(CTL_LIB_SRCS:%.c=$(BUILD)/tools/san/%.o) $(ctl_san_support)
HOST_FLAGS_ctl = $(CTL_CFLAGS) $(HOST_SOURCES_ctl) $(ctl_wrap) $(CTL_LIBS)

config_fuzz_SRCS = $(wildcard $(addprefix configfs/,model/*.c util/base.c util/sys.c \
	util/size.c util/text.c file/entries.c file/foreign.c file/read.c file/read_hosts.c \
	file/text.c file/value.c file/write.c) drivers/wire/*.c)
config_fuzz_CFLAGS = $(CTL_CFLAGS)
config_fuzz_LIBS = $(CTL_LIBS)

import_fuzz_SRCS = $(config_fuzz_SRCS) $(wildcard configfs/import/*.c)
import_fuzz_CFLAGS = $(CTL_CFLAGS) -O0
import_fuzz_LIBS = $(CTL_LIBS)

# srptctl under ASan and UBSan, on the mock that SRPTCTL_ROOT names.
$(BUILD)/ctl/srptctl: $(CTL_SAN_OBJS) $(ctl_san_support)
	@mkdir -p $(@D)
	$(CC) $(SAN_CFLAGS) $(LDFLAGS) -o $@ $^ $(ctl_wrap) $(CTL_LIBS)

$(BUILD)/ctl/sweep: $(CTL_OBJS) $(ctl_sweep_objs)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -o $@ $^ $(ctl_wrap),--wrap=main $(CTL_LIBS)

$(BUILD)/ctl/agree: $(BUILD)/tools/obj/selftests/ctl/agree.o $(CTL_LIB_SRCS:%.c=$(BUILD)/tools/obj/%.o)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -o $@ $^ $(CTL_LIBS)

host-programs: $(BUILD)/ctl/srptctl
GUEST_PROGS += $(BUILD)/ctl/sweep $(BUILD)/ctl/agree

-include $(ctl_san_support:.o=.d) $(ctl_sweep_objs:.o=.d) \
	$(BUILD)/tools/obj/selftests/ctl/agree.d
