# What src/managers/tools/ builds into Stockade.

GENERATED += $(BUILD)/gen/tool_preload.inc $(BUILD)/gen/bun_names.inc

$(BUILD)/gen/tool_preload.inc: src/managers/tools/preload.mjs
	@mkdir -p $(@D)
	@echo "\"$$(grep -Ev '^ *(/[/*]|\* )' $< | $(BASE64))\"" >$@

$(BUILD)/gen/bun_names.inc: src/managers/tools/bun-names.txt
	@mkdir -p $(@D)
	@sed '/^#/d; s/ /", "/g; s/.*/{"&"},/' $< >$@
