# Formatters and linters. clang-tidy leaves a stamp a file, so a second run reads only what changed.

# How far the analyser follows the paths of one function. `make check` stops sooner.
TIDY_NODES ?= 30000
C_FILES := $(shell find src tests packaging $(wildcard bench) -name '*.[ch]')
MACOS_FILES := $(filter src/os/macos/% src/jail/macos/%,$(C_FILES))
SHELL_FILES := .ci/run packaging/debian/postinst packaging/debian/prerm $(shell find scripts src tests packaging $(wildcard bench) -type f \
	\( -name '*.sh' -o -name '*.bash' -o -name '*.bats' \))

.PHONY: format lint lint-format lint-tidy lint-shell lint-floors
format:
	@clang-format -i $(C_FILES)

lint: lint-format lint-floors lint-shell lint-tidy

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-floors: $(OBJECTS)
	@scripts/check-floors.sh src $(BUILD)/src $(SYSTEM)

lint-shell: $(SHELL_FILES:%=$(BUILD)/lint/%.shellcheck)

# mk/cross.mk lints macOS's own files, with its headers.
lint-tidy: $(patsubst %,$(BUILD)/lint/%.tidy,$(filter-out $(MACOS_FILES),$(filter %.c,$(C_FILES))))

$(BUILD)/lint/%.shellcheck: %
	@mkdir -p $(@D)
	@shellcheck --external-sources --source-path=SCRIPTDIR $<
	@touch $@

# The object stands in for the headers that the file includes.
$(BUILD)/lint/%.c.tidy: %.c $(BUILD)/%.o .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(TARGET_FLAGS) $(LANGUAGE) -Itests -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES) \
		>$@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@
