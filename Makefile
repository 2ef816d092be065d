# `make` gives build/stockade. CONTRIBUTING.md lists the other targets; each subject has a file in mk/.

# A Mac's own make is 3.81, which cannot read the rest. It hands over to Homebrew's.
ifneq ($(filter 3.%,$(MAKE_VERSION)),)

.PHONY: hand-over $(MAKECMDGOALS)
hand-over:
	@command -v gmake >/dev/null || { echo "This needs GNU make 4. On a Mac, run: scripts/setup.sh build" >&2; exit 2; }
	+@gmake --no-print-directory $(MAKECMDGOALS)
$(MAKECMDGOALS): hand-over
	@:

else

PREFIX ?= /usr/local
# Only bash expands the tilde of PREFIX=~/DIR.
override PREFIX := $(if $(filter ~ ~/%,$(firstword $(PREFIX))),$(subst ^~,$(HOME),^$(PREFIX)),$(PREFIX))
BUILD ?= build
# The build whose programs run on this machine, and so has the generators.
NATIVE ?= $(BUILD)
VERSION := $(shell cat VERSION)
JOBS ?= $(shell nproc 2>/dev/null || sysctl -n hw.ncpu)
MAKEFLAGS += --no-print-directory

# The system that the program is for: its folders of src/ are built, and not the other's.
SYSTEM ?= $(if $(filter Darwin,$(shell uname -s)),macos,linux)
OTHER_SYSTEM := $(filter-out $(SYSTEM),linux macos)

CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wformat=2 \
	-Wvla -Wundef $(WERROR)
LIBRARIES := jansson libsodium
LANGUAGE_linux := -D_GNU_SOURCE
LANGUAGE_macos := -include src/os/macos/glibc.h
LINK_linux := -Wl,-z,relro,-z,now -Wl,--as-needed
LINK_macos := -Wl,-dead_strip
LANGUAGE = -std=gnu11 $(LANGUAGE_$(SYSTEM)) -Isrc -I$(BUILD)/gen $(LIBRARY_FLAGS)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) -fstack-protector-strong $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(LINK_$(SYSTEM)) $(LDFLAGS)
LDLIBS = $(shell pkg-config --libs $(LIBRARIES))
# Homebrew's headers are not where the compiler looks.
ifeq ($(SYSTEM) $(origin LIBRARY_FLAGS),macos undefined)
LIBRARY_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags jansson libsodium yaml-0.1))
endif

# Recipes keep to what both GNU's tools and BSD's take.
BASE64 := base64 | tr -d '\n'
SHA256SUM := $(if $(filter Darwin,$(shell uname -s)),shasum -a 256,sha256sum)

# Every file of src/ is in one archive, and a program takes from it what it uses. A program's own
# entry point, like a build-time generator's, is a file named *main.c.
SOURCES := $(filter-out %main.c,$(sort $(shell find src -name $(OTHER_SYSTEM) -prune -o -name '*.c' -print)))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
ARCHIVE := $(BUILD)/libstockade.a
COMMANDS := $(sort $(patsubst src/cli/commands/%.c,%,$(wildcard src/cli/commands/*.c)))

# A file in mk/ adds to these.
PROGRAMS := $(BUILD)/stockade
GENERATED := $(BUILD)/gen/commands.inc $(BUILD)/gen/version.h

.PHONY: all install uninstall clean FORCE
.DELETE_ON_ERROR:
.SECONDARY:
all:

include $(sort $(wildcard mk/*.mk))

all: $(PROGRAMS)

$(BUILD)/stockade: $(BUILD)/src/cli/main.o $(ARCHIVE)
	$(LINK) -o $@ $^ $(LDLIBS)

$(ARCHIVE): $(OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/gen/commands.inc: FORCE
	@mkdir -p $(@D)
	@for name in $(COMMANDS); do echo "COMMAND($$name)"; done >$@.new
	@cmp -s $@.new $@ || cp $@.new $@

$(BUILD)/gen/version.h: VERSION
	@mkdir -p $(@D)
	@echo '#define STOCKADE_VERSION "$(VERSION)"' >$@

install: all
	mkdir -p "$(DESTDIR)$(PREFIX)/bin" && install -m 755 $(BUILD)/stockade "$(DESTDIR)$(PREFIX)/bin/stockade"

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/stockade"

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/src $(BUILD)/tests -name '*.d' 2>/dev/null)

endif
