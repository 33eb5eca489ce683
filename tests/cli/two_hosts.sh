#!/usr/bin/env bash
# Runs a command on a host joined to two others, node1 and node2, all of them private namespaces
# that vanish with it. The launcher reaches them through ./remote-shell. A file such as
# node1.topology gives that host a synthetic topology, and SAME_NAME gives both one host name.
set -euo pipefail
if [[ ${1:-} != --inside ]]; then
    exec unshare -Urnmupf --mount-proc --kill-child "$0" --inside "$@"
fi
shift
# shellcheck source=tests/cli/two_nodes.bash
source "$(dirname "$0")/two_nodes.bash"
cat >remote-shell <<'SCRIPT'
#!/usr/bin/env bash
host=$1
shift
[[ ! -e $host.topology ]] || export HWLOC_SYNTHETIC=$(<"$host.topology")
exec ip netns exec "$host" unshare -u bash -c "hostname ${SAME_NAME:-$host}; exec $*"
SCRIPT
chmod +x remote-shell
"$@"
