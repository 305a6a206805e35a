# Everything that make writes goes under $(BUILD).
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

LIBRARIES := glib-2.0 sqlite3 json-c
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wwrite-strings -Wvla -Wno-missing-field-initializers

# Expanded on use, as `make deps` may only just have installed the libraries.
ALL_CPPFLAGS = -std=gnu11 -D_GNU_SOURCE -Iinclude -I$(BUILD)/embed \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LIBRARIES))) $(CPPFLAGS)
ALL_LDLIBS = $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -lm $(LDLIBS)
TEST_CPPFLAGS := -Itests -Isrc

sources = $(sort $(shell find $(1) -name '$(2)'))
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))

PROGRAM := $(BUILD)/perfhist
SOURCES := $(call sources,src,*.c)
LIBRARY_OBJECTS := $(call objects,$(filter-out src/cli/main.c,$(SOURCES)))
SUPPORT_OBJECTS := $(call objects,$(call sources,tests/support,*.c))
SUITES := $(patsubst %.c,$(BUILD)/%,$(call sources,tests/unit tests/cli,test_*.c))
EMBEDDED := $(patsubst %,$(BUILD)/embed/%.inc, \
	$(call sources,sql,*.sql) $(call sources,src,*.css) $(call sources,src,*.js))
LINTED ?= $(call sources,include src tests,*.[ch])

.PHONY: all test format lint clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(PROGRAM)

$(PROGRAM): $(call objects,$(SOURCES))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS)

$(BUILD)/tests/%.o: ALL_CPPFLAGS += $(TEST_CPPFLAGS)
$(BUILD)/%.o: %.c | $(EMBEDDED)
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# A file's bytes and a NUL, to #include between the braces of an unsigned char array.
$(BUILD)/embed/%.inc: %
	@mkdir -p $(@D)
	{ od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g'; echo 0; } > $@

$(SUITES): %: %.o $(SUPPORT_OBJECTS) $(LIBRARY_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS) -lcmocka

test: $(PROGRAM) $(SUITES)
	@status=0; for suite in $(SUITES); do \
		PERFHIST=$(abspath $(PROGRAM)) $$suite || status=1; \
	done; exit $$status

format:
	clang-format -i $(LINTED)

lint: $(EMBEDDED)
	clang-format --dry-run -Werror $(LINTED)
	clang-tidy --quiet $(filter %.c,$(LINTED)) -- $(ALL_CPPFLAGS) $(TEST_CPPFLAGS)

clean:
	rm -rf $(BUILD)

include $(wildcard tests/*/*.mk)
-include $(patsubst %.c,$(BUILD)/%.d,$(call sources,src tests,*.c))
