# What src/managers/ needs beyond the common rules.

LIBRARIES += yaml-0.1
QUOTED_PROGRAMS := $(addprefix $(BUILD)/gen/,yarn_plugin.inc yarn_git_plugin.inc yarn_nested.inc first.inc prepare.inc \
	proxy_preload.inc copies_preload.inc git_wrapper.inc)
GENERATED += $(BUILD)/gen/restraint.inc $(QUOTED_PROGRAMS)

$(BUILD)/gen/restraint.inc: src/managers/restraint.mjs
	@mkdir -p $(@D)
	@echo "\"$$(grep -Ev '^ *(/[/*]|\* )' $< | $(BASE64))\"" >$@

$(BUILD)/gen/yarn_plugin.inc: src/managers/yarn/plugin.cjs
$(BUILD)/gen/yarn_git_plugin.inc: src/managers/yarn/git_plugin.cjs
$(BUILD)/gen/yarn_nested.inc: src/managers/yarn/nested.cjs
$(BUILD)/gen/first.inc: src/toolchain/first.cjs
$(BUILD)/gen/prepare.inc: src/scripts/prepare.cjs
$(BUILD)/gen/proxy_preload.inc: src/jail/proxy/preload.cjs
$(BUILD)/gen/copies_preload.inc: src/call/copies.cjs
$(BUILD)/gen/git_wrapper.inc: src/scripts/git_wrapper.sh
$(QUOTED_PROGRAMS):
	@mkdir -p $(@D)
	@sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $< >$@

FUZZ_RUNS_tree = 1500
FUZZ_RUNS_typed = 500

MANAGER_DRIVERS := $(addprefix $(BUILD)/tests/bin/,peek typed)
test-programs: $(MANAGER_DRIVERS)
test-build: $(BUILD)/tests/bin/peek
$(MANAGER_DRIVERS): $(BUILD)/tests/bin/%: $(BUILD)/tests/drivers/%.o $(ARCHIVE)
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ $(LDLIBS)
