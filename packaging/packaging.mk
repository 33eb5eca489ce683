PREFIX ?= /usr/local
TARGET = $(call shell_quote,$(DESTDIR)$(PREFIX))
DIST := headroom-$(VERSION)
SHIPPED := .ci .clang-format .clang-tidy CHANGELOG.md CITATION.cff Makefile README.md run.sh benchmarks common docs examples harness kernels libintercube \
  packaging plots tests transports results/README.md results/reference/run.json results/reference/samples.jsonl

.PHONY: install dist
install: all install-bindings
	install -D -m 755 -t $(TARGET)/bin $(BUILD)/headroom
	install -D -m 755 -t $(TARGET)/libexec/headroom $(BUILD)/libheadroom-profile.so
	$(if $(filter no,$(SIMGRID)),,install -D -m 755 -t $(TARGET)/libexec/headroom $(BUILD)/headroom-simgrid)
	install -D -m 644 -t $(TARGET)/include $(BUILD)/include/intercube.h $(BUILD)/include/headroom.h
	install -D -m 644 -t $(TARGET)/lib $(BUILD)/libintercube.a
	install -m 755 $(BUILD)/libintercube.so $(TARGET)/lib/$(SONAME)
	ln -sf $(SONAME) $(TARGET)/lib/libintercube.so
	for name in intercube headroom; do \
	  printf 'prefix=%s\nversion=$(VERSION)\n' $(call shell_quote,$(PREFIX)) | sed 's/ /\\ /g' | \
	    cat - packaging/$$name.pc.in >$(BUILD)/$$name.pc || exit; done
	install -D -m 644 -t $(TARGET)/lib/pkgconfig $(BUILD)/intercube.pc $(BUILD)/headroom.pc
	install -D -m 644 -t $(TARGET)/share/headroom/suites benchmarks/suites/*
	install -D -m 644 -t $(TARGET)/share/headroom/programs benchmarks/programs/*
	install -D -m 644 -t $(TARGET)/share/headroom/plots plots/*
	install -D -m 644 -t $(TARGET)/share/headroom/examples examples/*.[ch] examples/*.f90 examples/*.py examples/ci/*.yml
	install -D -m 755 -t $(TARGET)/share/headroom/examples examples/ci/*.sh
	install -D -m 644 -t $(TARGET)/share/doc/headroom docs/*.*
	install -D -m 644 -t $(TARGET)/share/doc/headroom/benchmarks docs/benchmarks/*
	install -D -m 644 -t $(TARGET)/share/man/man1 packaging/headroom.1
	install -D -m 644 packaging/completion.bash $(TARGET)/share/bash-completion/completions/headroom

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/$(DIST).tar.gz --sort=name --owner=0 --group=0 --numeric-owner --transform 's|^|$(DIST)/|' $(SHIPPED)
	@echo $(BUILD)/$(DIST).tar.gz
