# Installing and packaging.

PREFIX  ?= /usr/local
BINDIR  ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR  ?= $(DATADIR)/man
UNITDIR ?= $(PREFIX)/lib/systemd/system
# A packager who keeps the debug information sets this to "true".
STRIP   ?= strip

# SOURCE:DESTINATION for every file but the program. The examples are compiled in as well.
FILES = $(foreach page,$(wildcard man/*.[157]), \
            $(page):$(MANDIR)/man$(subst .,,$(suffix $(page)))/$(notdir $(page))) \
        $(foreach file,$(wildcard themes/*.ini),$(file):$(DATADIR)/hwtop/$(file)) \
        $(foreach file,$(wildcard src/catalog/presets/*.ini), \
            $(file):$(DATADIR)/hwtop/presets/$(notdir $(file))) \
        $(foreach file,hwtop.rules.yml grafana-dashboard.json, \
            src/tools/fleet/$(file):$(DATADIR)/hwtop/fleet/$(file)) \
        src/tools/fleet/hwtop.service:$(UNITDIR)/hwtop.service \
        ui/completions/hwtop.bash:$(DATADIR)/bash-completion/completions/hwtop \
        ui/completions/_hwtop:$(DATADIR)/zsh/site-functions/_hwtop \
        README.md:$(DATADIR)/doc/hwtop/README.md

.PHONY: install uninstall dist deb

install: $(BUILD)/hwtop ## install under PREFIX, within DESTDIR
	install -D -m 755 $< "$(DESTDIR)$(BINDIR)/hwtop"
	$(STRIP) --strip-debug "$(DESTDIR)$(BINDIR)/hwtop"
	@for file in $(FILES); do install -D -m 644 "$${file%%:*}" "$(DESTDIR)$${file#*:}" || exit; done
	@sed -i 's|=/usr/bin/|=$(BINDIR)/|' "$(DESTDIR)$(UNITDIR)/hwtop.service"

uninstall: ## remove what install put there
	rm -f "$(DESTDIR)$(BINDIR)/hwtop"
	@for file in $(FILES); do rm -f "$(DESTDIR)$${file#*:}"; done
	@for folder in hwtop/themes hwtop/presets hwtop/fleet hwtop doc/hwtop; do \
	    rmdir "$(DESTDIR)$(DATADIR)/$$folder" 2>/dev/null || :; done

dist: ## a source tarball of the last commit
	@mkdir -p $(BUILD)
	git archive --prefix=hwtop-$(VERSION)/ -o $(BUILD)/hwtop-$(VERSION).tar.gz HEAD

deb: ## a Debian package
	@$(DEPS) build deb
	@rm -rf $(BUILD)/deb
	@$(MAKE) install PREFIX=/usr DESTDIR=$(abspath $(BUILD))/deb
	@src/tools/deb.sh $(BUILD)/deb $(VERSION) $(BUILD)
