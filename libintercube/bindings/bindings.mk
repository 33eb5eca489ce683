# libintercube for Fortran, Python and CMake. Settings: MPIFC, FFLAGS, FORTRAN=no.
# The Fortran wrapper is the C wrapper's sibling, so that both belong to one MPI.
MPIFC ?= $(if $(findstring mpicc,$(firstword $(MPICC))),$(subst mpicc,mpifort,$(firstword $(MPICC))))
FFLAGS ?= -O2 -g
ifndef FORTRAN
FORTRAN := $(if $(MPIFC),$(if $(shell $(MPIFC) --version 2>/dev/null),yes,no),no)
endif

.PHONY: bindings install-bindings
all: bindings
bindings: $(BUILD)/python/intercube.py $(if $(filter no,$(FORTRAN)),,$(BUILD)/libintercube_fortran.a)
examples: $(if $(filter no,$(FORTRAN)),,$(BUILD)/examples/heat_slabs_fortran)

$(BUILD)/python/intercube.py: libintercube/bindings/intercube.py $(BUILD)/libintercube.so
	@mkdir -p $(@D)
	cp $< $@

# Every compiler writes its .mod files into the current folder. Not every MPI has mpi_f08.
$(BUILD)/libintercube_fortran.a: $(wildcard libintercube/bindings/*.[fF]90 libintercube/bindings/*.inc) $(BUILD)/settings
	@mkdir -p $(BUILD)/fortran $(BUILD)/include
	cp $(filter libintercube/bindings/%,$^) $(BUILD)/fortran
	cd $(BUILD)/fortran && printf 'use mpi_f08\nend\n' >probe.f90 && \
	  $(MPIFC) $(FFLAGS) -fPIC -c intercube_c.f90 && \
	  $(MPIFC) $(FFLAGS) -fPIC $$($(MPIFC) -c probe.f90 2>/dev/null && echo -DHAVE_MPI_F08) -c intercube.F90
	cp $(BUILD)/fortran/*.mod $(BUILD)/include
	$(AR) rcs $@ $(BUILD)/fortran/intercube_c.o $(BUILD)/fortran/intercube.o

$(BUILD)/examples/%_fortran: examples/%.f90 $(BUILD)/libintercube_fortran.a $(BUILD)/libintercube.a
	@mkdir -p $(@D)
	$(MPIFC) $(FFLAGS) $(LDFLAGS) -I$(BUILD)/include -o $@ $^ -lm -ldl -lrt

install-bindings: bindings
	install -D -m 644 -t $(TARGET)/lib/python libintercube/bindings/intercube.py
	install -D -m 644 -t $(TARGET)/lib/cmake/intercube libintercube/bindings/intercube-config.cmake
	sed 's/@VERSION@/$(VERSION)/' libintercube/bindings/intercube-config-version.cmake.in >$(BUILD)/intercube-config-version.cmake
	install -D -m 644 -t $(TARGET)/lib/cmake/intercube $(BUILD)/intercube-config-version.cmake
	$(if $(filter no,$(FORTRAN)),,install -D -m 644 -t $(TARGET)/lib $(BUILD)/libintercube_fortran.a)
	$(if $(filter no,$(FORTRAN)),,install -D -m 644 -t $(TARGET)/include $(BUILD)/include/*.mod)
