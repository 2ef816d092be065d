# `make dist` leaves all three packages in build/dist/; `make deb`, `make static` and `make npm` make one. They
# are for this system and processor, and a Mac makes only the second. packaging/release/ joins those of all four.

DIST := $(BUILD)/dist
DIST_TARGET := $(subst macos,darwin,$(SYSTEM))-$(shell uname -m)
STATIC := $(DIST)/stockade-$(VERSION)-$(DIST_TARGET)

.PHONY: dist deb static npm
dist: deb static npm
static: $(STATIC)

ifeq ($(SYSTEM),macos)

# No program on a Mac is wholly static. This one needs only the system's library.
$(STATIC): $(BUILD)/src/cli/main.o $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(foreach name,$(LIBRARIES), \
		$(shell pkg-config --variable=libdir $(name))/$(patsubst -l%,lib%.a,$(shell pkg-config --libs-only-l $(name))))

deb npm:
	$(error `make $@` takes Linux. On a Mac, use `make install` or `make static`)

else

# The linker warns that a static getaddrinfo loads the host's NSS modules. packaging/static.c keeps it from that.
$(STATIC): $(BUILD)/src/cli/main.o $(BUILD)/packaging/static.o $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -static-pie -s -o $@ $^ $(shell pkg-config --static --libs $(LIBRARIES))

npm: $(STATIC)
	@packaging/npm/pack.sh $(VERSION) $(DIST) $(DIST_TARGET)

deb: all manual
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s install DESTDIR=$(BUILD)/deb PREFIX=/usr ZSH_FUNCTIONS=vendor-completions
	@packaging/debian/pack.sh $(BUILD)/deb $(VERSION) $(DIST)

endif
