import os

from spack_repo.builtin.build_systems.makefile import MakefilePackage

from spack.package import depends_on, variant, version


class Headroom(MakefilePackage):
    """A benchmark suite for clusters that reports each workload as a share of the measured peak."""

    # The source comes from a checkout (`spack dev-build`), or from the tarball of `make dist`.
    url = f"file://{os.getcwd()}/headroom-0.3.0.tar.gz"
    manual_download = True

    version("0.3.0")

    variant("papi", default=True, description="Record hardware counters")
    variant("fabric", default=True, description="Build the libfabric transport")
    variant("verbs", default=True, when="+fabric", description="Reach InfiniBand and RoCE cards")
    variant("fortran", default=False, description="Build libintercube's Fortran module")
    variant("opencl", default=False, description="Build the OpenCL kernels")
    variant("simgrid", default=False, description="Simulate networks with SimGrid")
    variant("figures", default=True, description="Draw figures with gnuplot")

    depends_on("c", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("pkgconfig", type="build")
    depends_on("mpi@3:", type=("build", "link", "run"))
    depends_on("hwloc@2.1:")
    depends_on("jansson@2.13:")
    depends_on("openssl@1.1.1:")
    depends_on("papi@5.6:", when="+papi")
    depends_on("libfabric@1.9:", when="+fabric")
    # Spack builds libfabric with only sockets, tcp and udp unless it is asked for more.
    depends_on("libfabric fabrics=verbs,rxm,shm,tcp", when="+verbs")
    depends_on("ocl-icd+headers", when="+opencl")
    depends_on("simgrid@3.32+smpi", type=("build", "link", "run"), when="+simgrid")
    depends_on("gnuplot+cairo", type="run", when="+figures")

    # Every option is set, since make would otherwise use whatever it finds on the host.
    @property
    def build_targets(self):
        spec = self.spec
        settings = [f"MPICC={spec['mpi'].mpicc}", f"PREFIX={self.prefix}"]
        if spec.satisfies("+fortran"):
            settings.append(f"MPIFC={spec['mpi'].mpifc}")
        for name in ("papi", "fabric", "fortran", "opencl", "simgrid"):
            settings.append(f"{name.upper()}={'yes' if spec.satisfies('+' + name) else 'no'}")
        return settings

    @property
    def install_targets(self):
        return ["install", *self.build_targets]
