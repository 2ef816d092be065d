# Man pages, completions and schemas. What they say of commands and options comes from the command table.

MAN_PAGES := $(patsubst man/%.scd,$(BUILD)/man/%,$(wildcard man/*.scd))
COMPLETIONS := $(BUILD)/completion/stockade.bash $(BUILD)/completion/stockade.zsh
SHARE = $(DESTDIR)$(PREFIX)/share
ZSH_FUNCTIONS ?= site-functions

$(BUILD)/gen/make-manual: $(BUILD)/src/cli/manual_main.o $(ARCHIVE)
	@$(LINK) -o $@ $^ $(LDLIBS)

$(BUILD)/gen/commands.scd: $(BUILD)/gen/make-manual
	@$< scdoc >$@

$(BUILD)/man/%: man/%.scd $(BUILD)/gen/commands.scd
	@mkdir -p $(@D)
	@sed -e '/^@COMMANDS@$$/{r $(BUILD)/gen/commands.scd' -e 'd}' $< | scdoc >$@

$(BUILD)/completion/stockade.%: $(BUILD)/gen/make-manual
	@mkdir -p $(@D)
	@$< $* >$@

.PHONY: manual install-manual install-man-pages uninstall-manual
manual: $(MAN_PAGES) $(COMPLETIONS)

install: install-manual install-man-pages
install-manual: $(COMPLETIONS)
	install -D -m 644 $(BUILD)/completion/stockade.bash "$(SHARE)/bash-completion/completions/stockade"
	install -D -m 644 $(BUILD)/completion/stockade.zsh "$(SHARE)/zsh/$(ZSH_FUNCTIONS)/_stockade"
	install -D -m 644 -t "$(SHARE)/stockade" schemas/*.json
	install -D -m 644 -t "$(SHARE)/doc/stockade" docs/*.md

ifeq ($(shell command -v scdoc),)
install-man-pages:
	@echo "The man pages are left out: making them takes scdoc."
else
install-man-pages: $(MAN_PAGES)
	install -D -m 644 -t "$(SHARE)/man/man1" $(filter %.1,$^)
	install -D -m 644 -t "$(SHARE)/man/man5" $(filter %.5,$^)
endif

uninstall: uninstall-manual
uninstall-manual:
	rm -rf "$(SHARE)/stockade" "$(SHARE)/doc/stockade"
	rm -f "$(SHARE)/bash-completion/completions/stockade" "$(SHARE)/zsh/$(ZSH_FUNCTIONS)/_stockade" \
		$(foreach page,$(notdir $(MAN_PAGES)),"$(SHARE)/man/man$(subst .,,$(suffix $(page)))/$(page)")
