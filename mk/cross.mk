# Building for macOS on Linux, with zig's compiler, linker and copy of Apple's headers.
#
#   make cross-macos                              the programs, in build/macos-arm64/ and build/macos-x86_64/
#   make lint-macos                               compiles, links and lints them cheaply, in build/macos-check/
#   make build/macos-check/src/PATH.o             compiles one file
#   make build/macos-check/lint/src/PATH.c.tidy   lints one file

ifeq ($(NATIVE),$(BUILD))

MACOS_OLDEST := 13.0
ZIG := .cache/zig/bin/zig
ZIG_LIBRARY := .cache/zig/lib/zig
MACOS_TARGET = -target $1-apple-macos$(MACOS_OLDEST) -nostdlibinc -isystem $(ZIG_LIBRARY)/libc/include/any-macos-any

# $(call macos_make,NAME,PROCESSOR,DIRECTORY OF THE LIBRARIES,CFLAGS). `zig clang` starts sooner than `zig cc`.
macos_make = $(MAKE) SYSTEM=macos NATIVE=$(BUILD) BUILD=$(BUILD)/macos-$1 WERROR=-Werror CFLAGS="$4" \
	TARGET_FLAGS="$(call MACOS_TARGET,$2)" LIBRARY_FLAGS="-isystem $3/include" \
	CC="$(ZIG) clang $(call MACOS_TARGET,$2) -isystem $(ZIG_LIBRARY)/include" AR="$(ZIG) ar" \
	LINK="$(ZIG) cc -target $(subst arm64,aarch64,$2)-macos.$(MACOS_OLDEST) $(LINK_macos) -L$3/lib" \
	LDLIBS='$$$$(echo $$(LIBRARIES) | sed "s/lib//g; s/-0.1//; s/[^ ]*/-l&/g")'
MACOS_CHECK = $(call macos_make,check,arm64,$(BUILD)/macos-interfaces,-O0)

$(BUILD)/macos-interfaces/lib/libcurl.tbd: scripts/macos-interfaces.sh
	@$< $(BUILD)/macos-interfaces jansson libsodium yaml-0.1 libcurl

$(BUILD)/macos-check/%: FORCE $(BUILD)/macos-interfaces/lib/libcurl.tbd
	@$(MACOS_CHECK) $@

endif
