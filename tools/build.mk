# SPDX-License-Identifier: GPL-2.0
# srptctl, and a copy under ASan and UBSan for the host tests.

CTL_PKGS := libconfig json-c libkmod blkid uuid librdmacm smartcols libxml-2.0 ncursesw zlib
CTL_CFLAGS = -D_GNU_SOURCE -Iconfigfs -Itools -DSRPT_VERSION='"$(file <VERSION)"' \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(CTL_PKGS)))
CTL_LIBS = $(shell pkg-config --libs $(CTL_PKGS))

CTL_LIB_SRCS := $(wildcard configfs/*/*.c drivers/wire/*.c)
EXPLAIN_RULES := $(BUILD)/tools/explain_rules.c
CTL_SRCS := $(wildcard tools/*.c tools/*/*.c) $(CTL_LIB_SRCS) $(EXPLAIN_RULES)
CTL_OBJS := $(CTL_SRCS:%.c=$(BUILD)/tools/obj/%.o)
CTL_SAN_OBJS := $(CTL_SRCS:%.c=$(BUILD)/tools/san/%.o)
CTL_SAN := $(BUILD)/tools/san/srptctl

TOOLS += $(BUILD)/tools/srptctl

# The rules of "srptctl explain" become an array of lines, without comments and samples.
$(EXPLAIN_RULES): $(sort $(wildcard tools/explain/rules/*.rules))
	@mkdir -p $(@D)
	{ echo 'const char *const explain_rule_lines[] = {'; \
	  sed -E '/^(#|$$|\tsample\t)/d; s/["\\?]/\\&/g; s/.*/"&",/' $^; echo '0 };'; } > $@

$(BUILD)/tools/obj/%.o: %.c VERSION
	@mkdir -p $(@D)
	$(CC) $(USER_CFLAGS) $(CTL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/tools/san/%.o: %.c VERSION
	@mkdir -p $(@D)
	$(CC) $(USER_CFLAGS) $(SAN_CFLAGS) $(CTL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/tools/srptctl: $(CTL_OBJS)
	$(CC) $(USER_CFLAGS) $(LDFLAGS) -o $@ $^ $(CTL_LIBS)

$(CTL_SAN): $(CTL_SAN_OBJS)
	$(CC) $(SAN_CFLAGS) $(LDFLAGS) -o $@ $^ $(CTL_LIBS)

-include $(CTL_OBJS:.o=.d) $(CTL_SAN_OBJS:.o=.d)

.PHONY: man
man: ## Build the man pages into build/man
	sphinx-build -q -W -b man -d $(BUILD)/doctrees-man Documentation $(BUILD)/man
