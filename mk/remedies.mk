# catalog/remedies.txt becomes a table in C, so a line of an unknown kind does not compile.

GENERATED += $(BUILD)/gen/remedies.inc

$(BUILD)/gen/remedies.inc: catalog/remedies.txt
	@mkdir -p $(@D)
	@sed -n 's/^\([a-z]\+\) \(.*\)/{HINT_\U\1\E, "\2"},/p' $< >$@
