# What src/npm/ needs beyond the common rules.

LIBRARIES += yaml-0.1
GENERATED += $(BUILD)/gen/restraint.inc

$(BUILD)/gen/restraint.inc: src/npm/restraint.mjs
	@mkdir -p $(@D)
	@echo "\"$$(grep -v '^ */[/*]' $< | base64 -w0)\"" >$@
