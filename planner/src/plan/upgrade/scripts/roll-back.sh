# When an upgrade fails, what preinst has cleared away comes back.
backup=${DPKG_ROOT-}{{ backup }}
case $1 in abort-install | abort-upgrade) [ ! -f "$backup" ] || tar -xf "$backup" -C "${DPKG_ROOT:-/}" ;; esac
[ "$1" = upgrade ] || rm -f "$backup"
