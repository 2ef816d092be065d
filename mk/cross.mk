# Building for macOS on Linux, with zig's compiler, linker and copy of Apple's headers.
#
#   make cross-macos                              the programs, in build/macos-arm64/ and build/macos-x86_64/
#   make lint-macos                               compiles, links and lints them cheaply, in build/macos-check/
#   make build/macos-check/src/PATH.o             compiles one file
#   make build/macos-check/lint/src/PATH.c.tidy   lints one file

ifeq ($(SYSTEM),linux)

MACOS_OLDEST := 13.0
MACOS_PROCESSORS := arm64 x86_64
ZIG := .cache/zig/bin/zig
ZIG_LIBRARY := .cache/zig/lib/zig
macos_target = -target $1-apple-macos$(MACOS_OLDEST) -nostdlibinc -isystem $(ZIG_LIBRARY)/libc/include/any-macos-any
macos_flags = $(call macos_target,$1) -isystem $(ZIG_LIBRARY)/include

# $(call macos_make,NAME,PROCESSOR,CFLAGS) builds in macos-NAME/, with the libraries of macos-libraries/NAME/.
# `zig clang` starts sooner than `zig cc`, and libSystem has the compiler's runtime.
macos_make = $(MAKE) SYSTEM=macos NATIVE=$(BUILD) BUILD=$(BUILD)/macos-$1 WERROR=-Werror CFLAGS="$3" \
	TARGET_FLAGS="$(call macos_target,$2)" LIBRARY_FLAGS="-isystem $(BUILD)/macos-libraries/$1/include" \
	CC="$(ZIG) clang $(call macos_flags,$2)" AR="$(ZIG) ar" NM=llvm-nm \
	LINK="@$(ZIG) cc -target $(subst arm64,aarch64,$2)-macos.$(MACOS_OLDEST) -rtlib=none $(LINK_macos)" \
	LDLIBS='-L$(BUILD)/macos-libraries/$1/lib $$(addprefix -l,$$(subst lib,,$$(LIBRARIES:-0.1=)))'

.PHONY: cross-macos lint-macos $(MACOS_PROCESSORS:%=cross-macos-%)
cross-macos:
	@scripts/setup.sh cross
	@$(MAKE) $(MACOS_PROCESSORS:%=cross-macos-%)

$(MACOS_PROCESSORS:%=cross-macos-%): cross-macos-%: $(BUILD)/macos-libraries/%/lib/libyaml.a $(BUILD)/gen/embed-catalog
	+@$(call macos_make,$*,$*,-O2 -D_FORTIFY_SOURCE=2) all

$(BUILD)/macos-libraries/%/lib/libyaml.a: scripts/macos-interfaces.sh scripts/macos-libraries.sh .cache/sources/.complete
	@echo "Compiling the libraries for $*"
	@scripts/macos-interfaces.sh $(BUILD)/macos-libraries/$* libcurl
	@scripts/macos-libraries.sh $(BUILD)/macos-libraries/$* $(ZIG) $(call macos_flags,$*)

# The check compiles no library, so its programs could not start.
MACOS_CHECK = $(call macos_make,check,arm64,-O0)
MACOS_INTERFACES := $(BUILD)/macos-libraries/check/lib/libcurl.tbd

lint: lint-macos
lint-macos: downloads $(MACOS_INTERFACES) $(BUILD)/gen/embed-catalog
	+@$(MACOS_CHECK) all lint-floors $(patsubst %,$(BUILD)/macos-check/lint/%.tidy,$(filter %.c,$(MACOS_FILES)))

$(MACOS_INTERFACES): scripts/macos-interfaces.sh
	@$< $(BUILD)/macos-libraries/check jansson libsodium yaml-0.1 libcurl

$(BUILD)/macos-check/%: FORCE $(MACOS_INTERFACES) $(BUILD)/gen/embed-catalog
	+@$(MACOS_CHECK) $@

# The channel's tests again, on macOS's channel.
STREAM_CHANNEL_TEST := $(BUILD)/tests/unit/os/stream_channel_test
test-build: $(STREAM_CHANNEL_TEST)
unit: $(STREAM_CHANNEL_TEST).run

$(STREAM_CHANNEL_TEST): $(addprefix $(BUILD)/,tests/unit/os/channel_test.o src/os/macos/channel.o tests/support/unit.o) $(ARCHIVE)
	@$(LINK) -o $@ $^ $(LDLIBS) -lcmocka

endif
