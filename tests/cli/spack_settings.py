"""spack_settings.py MPICC PREFIX [+VARIANT|~VARIANT ...]

Prints the arguments of the recipe's `make install`, one on each line, and what it depends on to
standard error. It stands in for the few names of Spack's package API that the recipe uses.
"""
import pathlib
import runpy
import sys
import types

RECIPE = pathlib.Path(__file__).parents[2] / "packaging/spack_repo/headroom/packages/headroom/package.py"
mpicc, prefix, *choices = sys.argv[1:]
variants = {}
conditions = {}
dependencies = []


class Spec(dict):
    def satisfies(self, condition):
        return variants[condition[1:]] == (condition[0] == "+")


def variant(name, default, description, when=None):
    variants[name] = default
    conditions[name] = when


def depends_on(spec, when=None, type=None):
    if when is not None and when[1:] not in variants:
        sys.exit(f"{spec} depends on the unknown variant {when}")
    dependencies.append((spec, when))


sys.modules["spack.package"] = types.SimpleNamespace(variant=variant, depends_on=depends_on, version=str)
sys.modules["spack_repo.builtin.build_systems.makefile"] = types.SimpleNamespace(MakefilePackage=object)
package = runpy.run_path(str(RECIPE))["Headroom"]()
variants.update((choice[1:], choice[0] == "+") for choice in choices)
variants.update((name, False) for name, when in conditions.items() if when and not Spec().satisfies(when))
package.spec = Spec(mpi=types.SimpleNamespace(mpicc=mpicc, mpifc=mpicc.replace("mpicc", "mpifort")))
package.prefix = prefix
print(*package.install_targets, sep="\n")
print(*(spec for spec, when in dependencies if not when or package.spec.satisfies(when)), sep="\n", file=sys.stderr)
