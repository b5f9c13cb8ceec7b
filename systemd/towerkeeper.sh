#!/bin/bash
# Installed as /usr/local/bin/towerkeeper. The commands that concern the table run as the service's user,
# on the service's state folder. All others run as they would anywhere.
set -euo pipefail
shopt -s dotglob
readonly PROGRAM=/opt/towerkeeper/current/bin/towerkeeper
readonly STATE=/var/lib/towerkeeper

case ${1:-} in
link | history | backup | calibrate | drill | record) needs_rig=false ;;
doctor | restore) needs_rig=true ;;
*) exec "$PROGRAM" "$@" ;;
esac
for argument; do
    case $argument in
    --help | --mock | --state | --state=*) exec "$PROGRAM" "$@" ;;
    esac
done
if ((EUID != 0)); then
    echo "The table's games and key belong to the service. Run: sudo towerkeeper $*" >&2
    exit 2
fi

destination=.
if [[ $1 == backup && ${2:-} == [^-]* ]]; then
    destination=$(dirname -- "$2")
    [[ -d $destination && ! -d $2 ]] || { echo "Name a file in a folder that exists, not $2." >&2 && exit 2; }
    set -- backup "./$(basename -- "$2")" "${@:3}"
fi

# The service's user cannot write to the caller's folder, so it works in one of its own. /tmp may be memory.
work=$(mktemp -d --tmpdir=/var/tmp)
chown towerkeeper: "$work"
paused=false

finish() {
    local made=("$work"/*)
    if $paused; then systemctl start --no-block towerkeeper.service; fi
    if [[ -e ${made[0]} ]]; then
        chown -hR "${SUDO_UID:-0}:${SUDO_GID:-0}" "$work"
        mv --backup=numbered -- "${made[@]}" "$destination" || { echo "It is kept in $work." >&2 && exit 2; }
    fi
    rm -rf "$work"
}
trap finish EXIT

if $needs_rig; then
    case $(systemctl is-active towerkeeper.service) in
    active | activating | deactivating)
        echo "Pausing the service, which holds the pins and the games. It starts again afterwards." >&2
        paused=true
        systemctl stop towerkeeper.service
        ;;
    esac
fi
if [[ $1 == restore ]]; then
    # Only root may write the config, and read the backup wherever it is.
    STATE_DIRECTORY=$STATE "$PROGRAM" "$@"
else
    env --chdir="$work" HOME=$STATE STATE_DIRECTORY=$STATE \
        setpriv --reuid=towerkeeper --regid=towerkeeper --init-groups --no-new-privs "$PROGRAM" "$@"
fi
